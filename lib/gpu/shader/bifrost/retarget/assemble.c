/* The small assembly language of expand.c. Its text is our own, so a slip in it aborts. */
#include <assert.h>
#include <ctype.h>
#include <string.h>

#include "gpu/shader/bifrost/retarget/steps.h"

enum {
	LETTERS = 26,
	WHOLE_INSTRUCTION = -1
};

struct assembly {
	const struct mali_operand *sources;
	const union mali_modifiers *with;
	uint64_t named[LETTERS];
};

static size_t index_of(const char *const *names, size_t first, size_t count, const char *name)
{
	while (first < count && strcmp(names[first], name) != 0)
		first++;
	return first;
}

static void set_modifier(union mali_modifiers *with, int source, const char *name)
{
	for (unsigned i = 0; i < MALI_MODIFIER_SLOTS; i++) {
		const struct mali_modifier_slot *slot = &mali_modifier_slots[i];

		for (uint8_t value = 1;
		     slot->source == source && slot->values && slot->values[value]; value++) {
			if (!strcmp(slot->values[value], name)) {
				with->slots[i] = value;
				return;
			}
		}
	}
	abort();
}

static void copy_modifiers(union mali_modifiers *to, int to_source,
			   const union mali_modifiers *from, int from_source)
{
	for (int i = 0; i < MALI_MODIFIER_SLOTS; i++)
		if (mali_modifier_slots[i].source == from_source && from->slots[i] &&
		    &from->slots[i] != &from->type)
			to->slots[i + to_source - from_source] = from->slots[i];
}

static void read_modifiers(const struct assembly *assembly, char *text, int source,
			   union mali_modifiers *with)
{
	for (const char *name; (name = strsep(&text, "."));)
		if (*name == '*')
			copy_modifiers(with, source, assembly->with, source);
		else
			set_modifier(with, source, name);
}

static struct mali_operand read_number(const char *text)
{
	float real = strtof(text, NULL);
	uint32_t bits = (uint32_t)strtoll(text, NULL, 0);

	if (strchr(text, '.'))
		memcpy(&bits, &real, sizeof(bits));
	return (struct mali_operand){ bits ? MALI_OPERAND_CONSTANT : MALI_OPERAND_ZERO, bits };
}

static struct mali_operand read_source(const struct assembly *assembly, char *text, int source,
				       union mali_modifiers *with)
{
	if (!isalpha(*text))
		return read_number(text);
	char name = *strsep(&text, ".");

	if (isupper(name))
		copy_modifiers(with, source, assembly->with, name - 'A');
	read_modifiers(assembly, text, source, with);
	return isupper(name) ? assembly->sources[name - 'A']
			     : register_operand(assembly->named[name - 'a']);
}

/* Returns the name of the result. */
static char read_line(const struct assembly *assembly, char *line, struct mali_operation *operation)
{
	struct mali_instruction *instruction = &operation->instruction;
	char *rest, name = *strtok_r(line, " =", &rest), *word = strtok_r(NULL, " =", &rest);

	instruction->op =
		(enum mali_op)index_of(mali_op_names, 0, MALI_OP_COUNT, strsep(&word, "."));
	assert(instruction->op < MALI_OP_COUNT && islower(name));
	read_modifiers(assembly, word, WHOLE_INSTRUCTION, &instruction->with);
	for (; (word = strtok_r(NULL, " ,", &rest)); instruction->source_count++)
		operation->sources[instruction->source_count] =
			read_source(assembly, word, instruction->source_count, &instruction->with);
	return name;
}

bool steps_assemble(struct steps *steps, const char *text, const struct mali_operand *sources,
		    const union mali_modifiers *with, uint64_t result)
{
	struct assembly assembly = { .sources = sources, .with = with };
	char *copy = xstrdup(text), *rest = copy;
	bool ok = true;

	while (ok && rest) {
		struct mali_operation operation = { 0 };
		char name = read_line(&assembly, strsep(&rest, ";"), &operation);

		assembly.named[name - 'a'] = rest ? steps_temporary(steps) : result;
		ok = instruction_exists(&operation.instruction, steps->features);
		steps_add(steps, &operation, assembly.named[name - 'a']);
	}
	free(copy);
	return ok;
}
