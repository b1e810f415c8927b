#include "tests/model/conformance/writer.h"

#include <assert.h>
#include <ctype.h>
#include <string.h>

#include "base/random.h"

enum {
	MAX_BLOCKS = 2,
	MAX_WIDTH = 4
};

static const char components[] = "xyzw";

unsigned writer_pick(struct writer *writer, size_t limit)
{
	return (unsigned)random_between(&writer->random, 0, limit - 1);
}

uint32_t interesting_word(uint64_t *random)
{
	static const uint32_t edges[] = { 0, 0x20, 0x80, 0x100, 0x8000, 0x10000, 0x80000000 };

	if (random_next(random) % 4)
		return (uint32_t)random_next(random);
	uint32_t edge = edges[random_next(random) % COUNT_OF(edges)];

	return edge + (uint32_t)random_between(random, 0, 2) - 1;
}

static void write_character(struct writer *writer, char character)
{
	writer->indent -= character == '}';
	if (writer->text.count && writer->text.items[writer->text.count - 1] == '\n')
		memset(bytes_extend(&writer->text, writer->indent), '\t', writer->indent);
	writer->indent += character == '{';
	ARRAY_PUSH(writer->text, (uint8_t)character);
}

void write_text(struct writer *writer, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	char *text = xvasprintf(format, arguments);
	va_end(arguments);
	for (const char *next = text; *next; next++)
		write_character(writer, *next);
	free(text);
}

static const struct type *find_type(char letter)
{
	size_t i = 0;

	while (i < type_count && types[i].letter != letter)
		i++;
	assert(i < type_count);
	return &types[i];
}

void write_type(struct writer *writer, const struct type *type, unsigned width)
{
	if (width == 1)
		write_text(writer, "%s", type->scalar);
	else
		write_text(writer, "%s%u", type->vector, width);
}

static void write_rule(struct writer *writer, struct place place, const struct rule *rules)
{
	unsigned holding = place.conditions | 1U << (place.width - 1) |
			   (place.width > 1 ? VECTOR : 0) | (place.loops ? IN_LOOP : 0) |
			   (place.blocks < MAX_BLOCKS ? MAY_NEST : 0);
	const char *chosen = "";

	for (size_t seen = 0; rules->text; rules++)
		if (!(rules->conditions & ~holding) && !writer_pick(writer, ++seen))
			chosen = rules->text;
	write_template(writer, place, chosen);
}

/* Reads some variable of the type at the wanted width. False if the shader has none. */
static bool write_variable(struct writer *writer, const struct type *type, unsigned width)
{
	unsigned seen = 0, chosen = 0;

	for (unsigned i = 0; i < writer->variable_count; i++)
		if (writer->variables[i].type == type && !writer_pick(writer, ++seen))
			chosen = i;
	if (!seen)
		return false;
	unsigned available = writer->variables[chosen].width;

	if (available == 1 && width > 1) {
		write_type(writer, type, width);
		write_text(writer, "(v%u)", chosen);
		return true;
	}
	write_text(writer, "v%u%s", chosen, available > 1 ? "." : "");
	for (unsigned i = 0; available > 1 && i < width; i++)
		write_character(writer, components[writer_pick(writer, available)]);
	return true;
}

static void write_leaf(struct writer *writer, struct place place, const struct type *type)
{
	if (type->from_bits) {
		if (!write_variable(writer, type, place.width))
			write_template(writer, place, type->from_bits);
	} else if (place.loops && !writer_pick(writer, 8)) {
		write_type(writer, type, place.width);
		write_text(writer, "(n%u)", writer_pick(writer, place.loops));
	} else if (!writer_pick(writer, 5)) {
		write_rule(writer, place, sources);
	} else {
		write_variable(writer, type, place.width);
	}
}

static void write_expression(struct writer *writer, struct place place, const struct type *type)
{
	if (!place.depth || !writer_pick(writer, 4)) {
		place.depth = 0;
		write_leaf(writer, place, type);
	} else {
		place.depth--;
		write_rule(writer, place, type->rules);
	}
}

/* Integers mostly accumulate, so that what they held before still reaches the output. */
static void write_assignment(struct writer *writer, struct place place)
{
	unsigned index = writer_pick(writer, writer->variable_count);
	const struct variable *variable = &writer->variables[index];

	write_text(writer, "v%u", index);
	place.width = variable->width;
	if (place.width > 1 && !writer_pick(writer, 3)) {
		unsigned first = writer_pick(writer, variable->width);

		place.width = 1 + writer_pick(writer, variable->width - first);
		write_text(writer, ".%.*s", (int)place.width, components + first);
	}
	write_template(writer, place,
		       strchr("ui", variable->type->letter) ? " @(+= -= ^=) " : " = ");
	write_rule(writer, place, variable->type->rules);
	write_text(writer, ";\n");
}

void write_statements(struct writer *writer, struct place place, unsigned count)
{
	while (count--) {
		place.width = writer_pick(writer, 2) ? 1 : 1 + writer_pick(writer, MAX_WIDTH);
		write_rule(writer, place, statements);
	}
}

/* Each of these takes the text after its sign, and returns the text after the directive. */
static const char *expand_dollar(struct writer *writer, struct place place, const char *text)
{
	if (*text == '=') {
		write_assignment(writer, place);
	} else if (*text == 'S' || *text == 'L') {
		place.blocks++;
		place.loops += *text == 'L';
		place.conditions &= ~(unsigned)CONVERGED;
		write_statements(writer, place, (*text == 'L' ? 2 : 1) + writer_pick(writer, 2));
	} else {
		if (isdigit((unsigned char)*text))
			place.width = (unsigned)(*text++ - '0');
		write_expression(writer, place, find_type(*text));
	}
	return text + 1;
}

static const char *expand_choice(struct writer *writer, const char *text)
{
	const char *chosen = text;

	for (size_t seen = 0; *text != ')'; text += strcspn(text, " )")) {
		text++;
		if (!writer_pick(writer, ++seen))
			chosen = text;
	}
	write_text(writer, "%.*s", (int)strcspn(chosen, " )"), chosen);
	return text + 1;
}

static const char *expand_at(struct writer *writer, struct place place, const char *text)
{
	if (*text == '(')
		return expand_choice(writer, text);
	if (*text == 'n')
		write_text(writer, "n%u", place.loops);
	else if (*text == 'x')
		write_text(writer, "0x%xu", interesting_word(&writer->random));
	else
		write_text(writer, "%u", writer_pick(writer, 1U << (*text - '0')));
	return text + 1;
}

void write_template(struct writer *writer, struct place place, const char *text)
{
	while (*text) {
		char character = *text++;

		if (character == '$')
			text = expand_dollar(writer, place, text);
		else if (character == '@')
			text = expand_at(writer, place, text);
		else if (character == '#')
			write_type(writer, find_type(*text++), place.width);
		else
			write_character(writer, character);
	}
}
