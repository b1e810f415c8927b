#include "config.h"

#include "cli/tool.h"

#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/number.h"
#include "base/output.h"
#include "base/progress.h"
#include "base/store.h"
#include "base/text.h"
#include "cli/progress_line.h"

static bool reported_failure;

static void print_version(FILE *stream, struct argp_state *state)
{
	(void)state;
	fprintf(stream, "%s (%s) %s\n", program_invocation_short_name, PACKAGE_NAME,
		PACKAGE_VERSION);
}

static void check_standard_output(void)
{
	if ((fflush(stdout) || ferror(stdout)) && !reported_failure) {
		fprintf(stderr, "%s: standard output: cannot write: %s\n",
			program_invocation_short_name, strerror(errno));
		_exit(EXIT_REFUSED);
	}
}

/*
 * A file would otherwise take a closed stream's descriptor, and with it all that is printed there.
 * Each stand-in is open the wrong way, so that using it is still an error.
 */
static void hold_closed_streams(void)
{
	for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
		if (fcntl(stream, F_GETFD) < 0 &&
		    open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY) != stream)
			_exit(EXIT_REFUSED);
}

static void exit_out_of_memory(void)
{
	progress_clear();
	fprintf(stderr, "%s: out of memory\n", program_invocation_short_name);
	exit(EXIT_REFUSED);
}

static void end_by_signal(int number)
{
	output_remove_unfinished(); /* NOLINT(bugprone-signal-handler,cert-sig30-c): it is safe */
	raise(number);
}

/* A signal that the tool handles itself, or was told to ignore, is left alone. */
static void remove_outputs_on_early_end(void)
{
	static const int signals[] = { SIGHUP, SIGINT, SIGTERM, SIGPIPE, SIGXFSZ };
	struct sigaction old,
		action = { .sa_handler = end_by_signal, .sa_flags = (int)SA_RESETHAND };

	atexit(output_remove_unfinished);
	for (size_t i = 0; i < COUNT_OF(signals); i++)
		if (!sigaction(signals[i], NULL, &old) && old.sa_handler == SIG_DFL)
			sigaction(signals[i], &action, NULL);
}

static void say_in_handler(const char *text)
{
	if (write(STDERR_FILENO, text, strlen(text)) < 0)
		return;
}

/* Any other bus error has its usual effect. */
static void end_if_input_is_lost(int number, siginfo_t *fault, void *context)
{
	const char *name = fault->si_code > 0 ? store_name_at(fault->si_addr) : NULL;

	(void)context;
	if (!name) {
		raise(number);
		return;
	}
	output_remove_unfinished();
	say_in_handler(program_invocation_short_name);
	say_in_handler(": ");
	say_in_handler(name);
	say_in_handler(": it was truncated, or became unreadable, while it was in use\n");
	_exit(EXIT_REFUSED);
}

void tool_start(const char *name, const struct argp *argp, int argc, char **argv, void *options)
{
	hold_closed_streams();
	argv[0] = program_invocation_name = program_invocation_short_name = (char *)name;
	argp_program_version_hook = print_version;
	argp_err_exit_status = EXIT_USAGE;
	atexit(check_standard_output);
	/* Exit handlers run in reverse, so the line is cleared before that check prints. */
	progress_line_install();
	out_of_memory_set_handler(exit_out_of_memory);
	output_set_cleanup_hook(remove_outputs_on_early_end);
	sigaction(SIGBUS,
		  &(struct sigaction){ .sa_sigaction = end_if_input_is_lost,
				       .sa_flags = (int)(SA_SIGINFO | SA_RESETHAND) },
		  NULL);
	if (argp_parse(argp, argc, argv, 0, NULL, options))
		exit(EXIT_USAGE);
}

int tool_finish(bool ok, const struct diag *diag)
{
	struct diag change;

	progress_clear();
	/* An input that has changed explains any other failure. */
	if (!stores_check_files(&change))
		diag = &change;
	else if (ok)
		return EXIT_SUCCESS;
	diag_report(diag);
	reported_failure = true;
	return EXIT_REFUSED;
}

void tool_usage_error(const struct argp_state *state, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	char *text = xvasprintf(format, arguments);
	va_end(arguments);
	diag_print("%s", text);
	free(text);
	argp_state_help(state, stderr, ARGP_HELP_SEE);
	exit(EXIT_USAGE);
}

uint64_t tool_number(const struct argp_state *state, const char *option, const char *text,
		     uint64_t lowest, uint64_t highest)
{
	uint64_t value;

	if (!number_parse(text, &value) || value < lowest || value > highest)
		tool_usage_error(state,
				 "%s takes a number from %" PRIu64 " to %" PRIu64 ", not '%s'",
				 option, lowest, highest, text);
	return value;
}

double tool_real(const struct argp_state *state, const char *option, const char *text)
{
	char *end;
	double value = strtod(text, &end);

	if (end == text || *end || !isfinite(value) || value < 0)
		tool_usage_error(state, "%s takes a number such as 0.001, not '%s'", option, text);
	return value;
}

uint64_t tool_size(const struct argp_state *state, const char *option, const char *text)
{
	uint64_t value;

	if (!number_parse_size(text, &value))
		tool_usage_error(state, "%s takes a size such as 65536, 64M or 1G, not '%s'",
				 option, text);
	return value;
}

uint64_t tool_memory_cap(const struct argp_state *state, const char *option, const char *text)
{
	uint64_t size = tool_size(state, option, text);

	return size ? size : 1;
}

unsigned tool_choice(const struct argp_state *state, const char *option, const char *text,
		     const char *const *choices)
{
	for (unsigned i = 0; choices[i]; i++)
		if (!strcasecmp(text, choices[i]))
			return i;
	char *known = xstrdup("");

	for (unsigned i = 0; choices[i]; i++) {
		const char *separator = choices[i + 1] ? ", " : " or ";

		text_append(&known, "%s%s", i ? separator : "", choices[i]);
	}
	tool_usage_error(state, "%s takes %s, not '%s'", option, known, text);
}

unsigned tool_choices(const struct argp_state *state, const char *option, char *text,
		      const char *const *choices)
{
	unsigned chosen = 0;

	while (text)
		chosen |= 1U << tool_choice(state, option, text_trim(strsep(&text, ",")), choices);
	return chosen;
}

char *tool_pair(const struct argp_state *state, const char *option, char *text)
{
	char *equals = strchr(text, '=');

	if (!equals || equals == text || !equals[1])
		tool_usage_error(state, "%s takes PORT=FILE, not '%s'", option, text);
	*equals = '\0';
	return equals + 1;
}

void tool_refuse_terminal(const struct argp_state *state, const char *output_path)
{
	if (!strcmp(output_path, "-") && isatty(STDOUT_FILENO))
		tool_usage_error(
			state,
			"will not write binary data to a terminal; name a file or redirect it");
}
