#include "tests/capture/habits/perform.h"

#include <errno.h>
#include <string.h>
#include <sys/random.h>
#include <time.h>

#include "base/file.h"
#include "base/output.h"
#include "base/text.h"
#include "cli/print.h"
#include "grrec.h"

enum {
	LARGEST_FILE = 1 << 20,
	MOST_WORDS = 8,
	PERIOD = 1009 /* of a clock or random value, which then adds exactly to a float */
};

struct line {
	char *words[MOST_WORDS];
	size_t depth; /* the tabs before it; a block is the deeper lines that follow a step */
};

unsigned frame;
struct diag diag;
static ARRAY(struct line) script;
static byte_array input, output;
static size_t input_taken;

void require(bool ok)
{
	if (!ok) {
		diag_report(&diag);
		exit(1);
	}
}

double number(const char *word)
{
	return strtod(word, NULL);
}

static unsigned random_bits(bool from_file)
{
	unsigned bits = 0;
	FILE *source = from_file ? fopen("/dev/urandom", "rbe") : NULL;

	require((source ? fread(&bits, sizeof(bits), 1, source) == 1
			: getrandom(&bits, sizeof(bits), 0) > 0) ||
		diag_fail(&diag, "no random bits: %s", strerror(errno)));
	if (source)
		fclose(source);
	return bits;
}

double value_of(const char *word)
{
	struct timespec now;

	if (!strcmp(word, "frame"))
		return frame;
	if (!strcmp(word, "seconds"))
		return (double)(time(NULL) % PERIOD);
	if (!strcmp(word, "random") || !strcmp(word, "urandom"))
		return random_bits(*word == 'u') % PERIOD;
	if (strcmp(word, "clock") != 0)
		return number(word);
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)(now.tv_nsec % PERIOD);
}

static bool read_frame(char **words)
{
	struct tensor *tensor = tensor_find(words[0]);

	require(tensor->size <= input.count - input_taken || diag_fail(&diag, "short input"));
	memcpy(tensor->bytes, input.items + input_taken, tensor->size);
	input_taken += tensor->size;
	return true;
}

static bool write_frame(char **words)
{
	const struct tensor *tensor = tensor_find(words[0]);

	bytes_append(&output, tensor->bytes, tensor->size);
	return true;
}

static bool mark_input(char **words)
{
	struct tensor *tensor = tensor_find(words[0]);

	grrec_input(tensor->name, tensor->bytes, tensor->size);
	return true;
}

static bool mark_output(char **words)
{
	const struct tensor *tensor = tensor_find(words[0]);

	grrec_output(tensor->name, tensor->bytes, tensor->size);
	return true;
}

static const struct step port_steps[] = { { "read", read_frame },
					  { "write", write_frame },
					  { "mark-input", mark_input },
					  { "mark-output", mark_output },
					  { 0 } };

static bool take(char **words)
{
	const struct step *const tables[] = { port_steps, cpu_steps, gpu_steps };

	for (size_t i = 0; i < COUNT_OF(tables); i++)
		for (const struct step *step = tables[i]; step->name; step++)
			if (!strcmp(step->name, words[0]))
				return step->take(words + 1);
	require(diag_fail(&diag, "there is no step '%s'", words[0]));
	return false;
}

/* Stops at `loop`, or at the end, and gives the place after it. */
static size_t take_from(size_t start)
{
	size_t left_out = SIZE_MAX, i;

	for (i = start; i < script.count && strcmp(script.items[i].words[0], "loop") != 0; i++) {
		struct line *line = &script.items[i];

		if (line->depth <= left_out)
			left_out = take(line->words) ? SIZE_MAX : line->depth;
	}
	return i + 1;
}

/* A word that starts with a colon takes the rest of the line. */
static void parse(char *text)
{
	for (char *rest; (rest = strsep(&text, "\n")) && *rest;) {
		struct line line = { .depth = strspn(rest, "\t") };

		rest += line.depth;
		for (size_t i = 0; rest && i + 1 < MOST_WORDS; i++)
			line.words[i] = *rest == ':' ? strsep(&rest, "") + 1 : strsep(&rest, " ");
		ARRAY_PUSH(script, line);
	}
}

int main(int argc, char **argv)
{
	static byte_array text;

	require((argc == 4 || diag_fail(&diag, "usage: perform SCRIPT INPUT OUTPUT")) &&
		file_read(argv[1], LARGEST_FILE, &text, &diag) &&
		file_read(argv[2], LARGEST_FILE, &input, &diag) && gles_start(&diag));
	parse((char *)text.items);
	size_t loop = take_from(0);

	for (; loop < script.count && input_taken < input.count; frame++)
		take_from(loop);
	require(gles_check(&diag) && file_write(argv[3], output.items, output.count, &diag));
	return 0;
}
