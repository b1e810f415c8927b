#include "cli/print.h"

#include <errno.h>
#include <stdio.h>

#include "base/alloc.h"
#include "base/progress.h"
#include "base/text.h"

void diag_print(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	char *text = xvasprintf(format, arguments);
	va_end(arguments);
	char *safe = text_printable(text);

	progress_clear();
	fflush(stdout);
	fprintf(stderr, "%s: %s\n", program_invocation_short_name, safe);
	free(safe);
	free(text);
}

void diag_report(const struct diag *diag)
{
	static const char *const labels[] = {
		[DIAG_ERROR] = "", [DIAG_WARNING] = "warning: ", [DIAG_NOTE] = "note: "
	};
	bool is_about_whole_file = *diag->file && !diag->line && !*diag->place && !diag->rule;

	if (diag->level == DIAG_WARNING && is_about_whole_file)
		diag_print("%s: %s%s", diag->file, labels[diag->level], diag->text);
	else
		diag_print("%s%s", labels[diag->level], diag_message(diag).text);
}
