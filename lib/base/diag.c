#include "base/diag.h"

#include <errno.h>
#include <stdio.h>

#include "base/alloc.h"
#include "base/progress.h"
#include "base/text.h"

void diag_set(struct diag *diag, const char *format, ...)
{
	va_list arguments;
	struct diag fresh; /* an argument may be the old text */

	va_start(arguments, format);
	vsnprintf(fresh.text, sizeof(fresh.text), format, arguments);
	va_end(arguments);
	*diag = fresh;
}

void diag_prepend(struct diag *diag, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	char *prefix = xvasprintf(format, arguments);
	va_end(arguments);
	diag_set(diag, "%s%s", prefix, diag->text);
	free(prefix);
}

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
