#include "base/diag.h"

#include <stdio.h>
#include <string.h>

/* Nothing here allocates, so that a lack of memory can be described too. */

static void append(char *buffer, size_t size, const char *text)
{
	size_t used = strlen(buffer), length = strnlen(text, size - used - 1);

	memcpy(buffer + used, text, length);
	buffer[used + length] = '\0';
}

static void replace(char *buffer, size_t size, const char *text)
{
	*buffer = '\0';
	append(buffer, size, text);
}

#define APPEND(buffer, text) append(buffer, sizeof(buffer), text)
#define REPLACE(buffer, text) replace(buffer, sizeof(buffer), text)

/* Formats the variable arguments of the calling function, which follow `format`. */
#define FORMAT_ARGUMENTS(buffer, format)                                                           \
	do {                                                                                       \
		va_list arguments;                                                                 \
		va_start(arguments, format);                                                       \
		vsnprintf(buffer, sizeof(buffer), format, arguments);                              \
		va_end(arguments);                                                                 \
	} while (0)

static void replace_all_but_rule(struct diag *diag, const char *text)
{
	REPLACE(diag->text, text);
	*diag->file = *diag->place = '\0';
	diag->line = 0;
}

void diag_vset(struct diag *diag, const struct diag_rule *rule, const char *format,
	       va_list arguments)
{
	char text[DIAG_MAX];

	vsnprintf(text, sizeof(text), format, arguments);
	replace_all_but_rule(diag, text);
	diag->level = DIAG_ERROR;
	diag->rule = rule;
}

void diag_set(struct diag *diag, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	diag_vset(diag, NULL, format, arguments);
	va_end(arguments);
}

void diag_set_rule(struct diag *diag, const struct diag_rule *rule, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	diag_vset(diag, rule, format, arguments);
	va_end(arguments);
}

void diag_append(struct diag *diag, const char *format, ...)
{
	char more[DIAG_MAX];

	FORMAT_ARGUMENTS(more, format);
	APPEND(diag->text, more);
}

static void append_located_text(struct diag_message *message, const struct diag *diag)
{
	char line[sizeof(":18446744073709551615")] = "";

	if (diag->line)
		snprintf(line, sizeof(line), ":%zu", diag->line);
	if (*diag->file) {
		APPEND(message->text, diag->file);
		APPEND(message->text, line);
		APPEND(message->text, ": ");
	}
	if (*diag->place) {
		APPEND(message->text, diag->place);
		APPEND(message->text, ": ");
	}
	APPEND(message->text, diag->text);
}

void diag_prepend(struct diag *diag, const char *format, ...)
{
	struct diag_message message;

	FORMAT_ARGUMENTS(message.text, format);
	append_located_text(&message, diag);
	replace_all_but_rule(diag, message.text);
}

static void move_location_into_text(struct diag *diag)
{
	diag_prepend(diag, "%s", "");
}

void diag_set_place(struct diag *diag, const char *format, ...)
{
	char place[sizeof(diag->place)];

	FORMAT_ARGUMENTS(place, format);
	if (*diag->file || *diag->place)
		move_location_into_text(diag);
	REPLACE(diag->place, place);
}

void diag_set_file(struct diag *diag, const char *file, size_t line)
{
	if (*diag->file)
		move_location_into_text(diag);
	/* The name of a file that the user gave as "" must still show where the name belongs. */
	if (!*file)
		diag_prepend(diag, ": ");
	REPLACE(diag->file, file);
	diag->line = line;
}

struct diag_message diag_message(const struct diag *diag)
{
	struct diag_message message;

	*message.text = '\0';
	append_located_text(&message, diag);
	if (diag->rule) {
		APPEND(message.text, " [");
		APPEND(message.text, diag->rule->name);
		APPEND(message.text, "]");
	}
	return message;
}

void diag_notify(diag_listener *listener, enum diag_level level, const char *file,
		 const char *format, ...)
{
	struct diag diag = { .level = level };

	FORMAT_ARGUMENTS(diag.text, format);
	if (file)
		diag_set_file(&diag, file, 0);
	if (listener)
		listener(&diag);
}
