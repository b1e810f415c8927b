#include "base/json.h"

#include <inttypes.h>
#include <math.h>

#include "base/number.h"
#include "base/text.h"

static void write_quoted(FILE *stream, const char *text)
{
	fputc('"', stream);
	while (*text) {
		uint32_t character;
		size_t length = text_decode(text, &character);

		if (!length)
			fputs("\\ufffd", stream);
		else if (text_is_control(character))
			fprintf(stream, "\\u%04" PRIx32, character);
		else if (character == '"' || character == '\\')
			fprintf(stream, "\\%c", *text);
		else
			fwrite(text, 1, length, stream);
		text += length ? length : 1;
	}
	fputc('"', stream);
}

static void begin_value(struct json *json, const char *key)
{
	if (json->needs_comma)
		fputs(", ", json->stream);
	if (key) {
		write_quoted(json->stream, key);
		fputs(": ", json->stream);
	}
	json->needs_comma = true;
}

static void begin_group(struct json *json, const char *key, char bracket)
{
	begin_value(json, key);
	fputc(bracket, json->stream);
	json->depth++;
	json->needs_comma = false;
}

static void end_group(struct json *json, char bracket)
{
	fputc(bracket, json->stream);
	json->needs_comma = --json->depth;
	if (!json->depth)
		fputc('\n', json->stream);
}

void json_begin_object(struct json *json, const char *key)
{
	begin_group(json, key, '{');
}

void json_end_object(struct json *json)
{
	end_group(json, '}');
}

void json_begin_array(struct json *json, const char *key)
{
	begin_group(json, key, '[');
}

void json_end_array(struct json *json)
{
	end_group(json, ']');
}

void json_string(struct json *json, const char *key, const char *value)
{
	begin_value(json, key);
	write_quoted(json->stream, value);
}

void json_number(struct json *json, const char *key, uint64_t value)
{
	begin_value(json, key);
	fprintf(json->stream, "%" PRIu64, value);
}

void json_signed(struct json *json, const char *key, int64_t value)
{
	begin_value(json, key);
	fprintf(json->stream, "%" PRId64, value);
}

void json_real(struct json *json, const char *key, double value)
{
	begin_value(json, key);
	fputs(isfinite(value) ? number_format_real(value).text : "null", json->stream);
}

void json_hex(struct json *json, const char *key, uint64_t value)
{
	begin_value(json, key);
	fprintf(json->stream, "\"0x%" PRIx64 "\"", value);
}

void json_bool(struct json *json, const char *key, bool value)
{
	begin_value(json, key);
	fputs(value ? "true" : "false", json->stream);
}
