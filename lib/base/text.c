#include "base/text.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

size_t text_decode(const char *text, uint32_t *character)
{
	static const uint32_t smallest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const uint8_t *bytes = (const uint8_t *)text;

	*character = bytes[0];
	if (bytes[0] < 0x80)
		return 1;
	if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
		return 0;
	size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;

	*character &= 0x7fU >> length;
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		*character = *character << 6 | (bytes[i] & 0x3fU);
	}
	bool surrogate = *character >= 0xd800 && *character <= 0xdfff;

	return *character < smallest[length] || *character > 0x10ffff || surrogate ? 0 : length;
}

bool text_is_control(uint32_t character)
{
	/* XML cannot carry the last two. */
	return character < 0x20 || (character >= 0x7f && character < 0xa0) || character == 0xfffe ||
	       character == 0xffff;
}

static size_t printable_length(const char *text)
{
	uint32_t character;
	size_t length = text_decode(text, &character);

	return text_is_control(character) ? 0 : length;
}

bool text_is_printable(const char *text)
{
	for (size_t length; (length = printable_length(text));)
		text += length;
	return !*text;
}

char *text_printable(const char *text)
{
	char *safe = xcalloc(strlen(text) + 1, sizeof("\\xNN"));

	for (char *out = safe; *text;) {
		size_t length = printable_length(text);

		if (length) {
			out = mempcpy(out, text, length);
			text += length;
		} else {
			out += sprintf(out, "\\x%02x", (uint8_t)*text++);
		}
	}
	return safe;
}

size_t text_mark_size(const void *text, size_t size)
{
	static const uint8_t mark[] = { 0xef, 0xbb, 0xbf };

	return size >= sizeof(mark) && !memcmp(text, mark, sizeof(mark)) ? sizeof(mark) : 0;
}

char *text_trim(char *text)
{
	while (isspace((uint8_t)*text))
		text++;
	for (char *end = text + strlen(text); end > text && isspace((uint8_t)end[-1]);)
		*--end = '\0';
	return text;
}

bool text_ends_with(const char *text, const char *ending)
{
	size_t length = strlen(text), ending_length = strlen(ending);

	return length >= ending_length && !strcasecmp(text + length - ending_length, ending);
}

size_t text_count_lines(const char *text, size_t size)
{
	size_t count = 0;

	for (size_t i = 0; i < size; i++)
		count += text[i] == '\n' ||
			 (text[i] == '\r' && (i + 1 == size || text[i + 1] != '\n'));
	return count;
}

void text_append(char **text, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	char *more = xvasprintf(format, arguments);
	va_end(arguments);
	char *joined = xasprintf("%s%s", *text, more);

	free(more);
	free(*text);
	*text = joined;
}

FILE *text_stream_open(struct text_stream *stream)
{
	stream->stream = open_memstream(&stream->text, &stream->size);
	if (!stream->stream)
		out_of_memory();
	return stream->stream;
}

char *text_stream_close(struct text_stream *stream)
{
	if (fclose(stream->stream))
		out_of_memory();
	return stream->text;
}

void text_add_once(text_array *texts, char *text)
{
	ARRAY_FOR_EACH(other, *texts) {
		if (!strcmp(*other, text)) {
			free(text);
			return;
		}
	}
	ARRAY_PUSH(*texts, text);
}

void texts_free(text_array *texts)
{
	ARRAY_FOR_EACH(text, *texts)
		free(*text);
	ARRAY_FREE(*texts);
}
