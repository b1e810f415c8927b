/*
 * Changes a container as its author could: whole actions, operands, mappings and pointers. It knows
 * each GPU only through its tables, and leaves it to the verifier to say what is legal.
 */
#include <elf.h>
#include <string.h>

#include "base/bytes.h"
#include "base/random.h"
#include "recording/file.h"
#include "recording/operands.h"
#include "recording/regions.h"
#include "tests/fuzz/fuzz.h"

enum {
	LARGEST_NEW_UPLOAD = 64,
	WRITES_AT_ONCE = 3,
	NEARBY_REGISTERS = 12,
	MOST_NEW_PAGES = 600 /* more than one page table holds */
};

struct mutator {
	struct recording recording;
	uint64_t seed;
};

void fuzz_mend_checksum(byte_array *bytes)
{
	if (bytes->count < sizeof(Elf64_Ehdr))
		return;
	uint64_t table = load_le(bytes->items + offsetof(Elf64_Ehdr, e_shoff), sizeof(Elf64_Off));

	if (!range_within(table, 2 * sizeof(Elf64_Shdr), bytes->count))
		return;
	uint64_t header =
		load_le(bytes->items + table + sizeof(Elf64_Shdr) + offsetof(Elf64_Shdr, sh_offset),
			sizeof(Elf64_Off));

	if (range_within(header, GR_HEADER_WORDS * sizeof(uint32_t), bytes->count))
		store_le(bytes->items + header + GR_HEADER_CHECKSUM * sizeof(uint32_t),
			 sizeof(uint32_t), elf_checksum(bytes, header));
}

static uint64_t below(struct mutator *mutator, uint64_t count)
{
	return count ? random_next(&mutator->seed) % count : 0;
}

#define ANY_OF(mutator, array)                                                                     \
	((array).count ? &(array).items[below(mutator, (array).count)] : NULL)

/* Mostly at the edge of a mapping, where a check that is off by one would show. */
static uint64_t any_address(struct mutator *mutator)
{
	const struct region *mapping = ANY_OF(mutator, mutator->recording.mappings);
	uint64_t step = UINT64_C(1) << below(mutator, GR_PAGE_SHIFT + 1);

	if (!mapping)
		return step;
	uint64_t end = mapping->address + mapping->size;
	const uint64_t choices[] = { mapping->address,
				     mapping->address - step,
				     mapping->address + step,
				     mapping->address + below(mutator, mapping->size),
				     mapping->address ^ UINT64_C(1) << below(mutator, 64),
				     end,
				     end - step };

	return choices[below(mutator, COUNT_OF(choices))];
}

static uint64_t any_number(struct mutator *mutator, uint64_t old)
{
	uint64_t bit = UINT64_C(1) << below(mutator, below(mutator, 2) ? 8 : 64);
	uint64_t small = below(mutator, 8), address = any_address(mutator);
	const uint64_t choices[] = { small,   small,   bit,     bit - 1,   old ^ bit,
				     old + 1, old - 1, address, UINT64_MAX };

	return choices[below(mutator, COUNT_OF(choices))];
}

static void change_operand(struct mutator *mutator, struct action *action,
			   const struct operand *operand)
{
	const struct recording *recording = &mutator->recording;
	uint64_t value = 0;

	if (operand->kind == OPERAND_REGISTER) {
		const struct gpu_interface *interface = recording->sku->interface;

		value = interface->registers.items[below(mutator, interface->registers.count)].id;
	} else if (operand_is_named(operand)) {
		while (operand_name(recording, operand, value))
			value++;
		value = below(mutator, value);
	} else if (operand->offset == offsetof(struct action, address) ||
		   operand->offset == offsetof(struct action, source)) {
		value = any_address(mutator) & operand_limit(operand);
	} else {
		value = any_number(mutator, operand_get(action, operand)) & operand_limit(operand);
	}
	operand_set(action, operand, value);
}

static struct action *any_action(struct mutator *mutator)
{
	struct entry *entry = ANY_OF(mutator, mutator->recording.entries);

	return entry ? ANY_OF(mutator, entry->actions) : NULL;
}

static void insert_at(struct entry *entry, size_t place, struct action action)
{
	entry_add(entry, action);
	memmove(entry->actions.items + place + 1, entry->actions.items + place,
		(entry->actions.count - 1 - place) * sizeof(action));
	entry->actions.items[place] = action;
}

static void insert(struct mutator *mutator, struct action action)
{
	struct entry *entry = ANY_OF(mutator, mutator->recording.entries);

	if (entry)
		insert_at(entry, below(mutator, entry->actions.count + 1), action);
	else
		action_free(&action);
}

/* A setting often takes effect only with a command, in a register close by. */
static void add_writes(struct mutator *mutator)
{
	const struct gpu_interface *interface = mutator->recording.sku->interface;
	struct entry *entry = ANY_OF(mutator, mutator->recording.entries);
	size_t place = entry ? below(mutator, entry->actions.count + 1) : 0;
	size_t first = below(mutator, interface->registers.count);

	for (size_t i = 0; entry && i < WRITES_AT_ONCE; i++) {
		size_t index =
			(first + below(mutator, NEARBY_REGISTERS)) % interface->registers.count;
		struct action write = { .opcode = GR_OP_WRITE,
					.reg = interface->registers.items[index].id,
					.mask = UINT32_MAX };

		write.value = (uint32_t)any_number(mutator, 0);
		insert_at(entry, place, write);
	}
}

static void add_action(struct mutator *mutator)
{
	struct action action = { .opcode = below(mutator, 2)
						   ? GR_OP_WRITE
						   : (enum gr_opcode)below(mutator, GR_OP_COUNT) };
	uint8_t bytes[LARGEST_NEW_UPLOAD];

	OPERANDS_FOR_EACH(operand, &mutator->recording, action.opcode) {
		operand_set(&action, operand, operand->fallback);
		if (!operand->optional || !below(mutator, 8))
			change_operand(mutator, &action, operand);
	}
	if (action.opcode == GR_OP_UPLOAD) {
		size_t size = 1 + below(mutator, sizeof(bytes));

		for (size_t i = 0; i < size; i++)
			bytes[i] = (uint8_t)below(mutator, UINT8_MAX + 1);
		upload_append(&action, any_address(mutator), bytes, size);
	}
	insert(mutator, action);
}

static void change_action(struct mutator *mutator)
{
	struct action *action = any_action(mutator);
	size_t count = 0;

	if (!action)
		return;
	struct opcode room;
	const struct operand *operands =
		opcode_operands(&mutator->recording, action->opcode, &room);

	while (operands[count].name)
		count++;
	if (count && below(mutator, 16))
		change_operand(mutator, action, &operands[below(mutator, count)]);
	else
		action->delay_ns = any_number(mutator, action->delay_ns);
}

static void repeat_action(struct mutator *mutator)
{
	const struct action *action = any_action(mutator);

	if (action)
		insert(mutator, action_copy(action));
}

static void drop_action(struct mutator *mutator)
{
	struct entry *entry = ANY_OF(mutator, mutator->recording.entries);
	struct action *action = entry ? ANY_OF(mutator, entry->actions) : NULL;

	if (!action)
		return;
	action_free(action);
	entry->actions.count--;
	memmove(action, action + 1,
		(size_t)(entry->actions.items + entry->actions.count - action) * sizeof(*action));
}

/* Descriptors, pointers and shaders are all in uploads. */
static void change_upload(struct mutator *mutator)
{
	struct extent *extent = NULL;

	for (unsigned tries = 0; !extent && tries < 64; tries++) {
		const struct action *action = any_action(mutator);

		extent = action ? ANY_OF(mutator, action->extents) : NULL;
	}
	if (!extent)
		return;
	size_t width = below(mutator, 2) ? sizeof(uint32_t) : sizeof(uint64_t);
	uint8_t *bytes = extent_edit(extent, extent->address);
	uint8_t *word = bytes + below(mutator, extent->size / width) * width;

	if (extent->size < width || !below(mutator, 4))
		LLVMFuzzerMutate(bytes, extent->size, extent->size);
	else if (below(mutator, 2))
		store_le(word, width, any_address(mutator));
	else
		store_le(word, width, any_number(mutator, load_le(word, width)));
}

static void change_mapping(struct mutator *mutator)
{
	region_array *mappings = &mutator->recording.mappings;
	struct region *mapping = ANY_OF(mutator, *mappings);
	uint64_t size = (1 + below(mutator, below(mutator, 4) ? 3 : MOST_NEW_PAGES)) * GR_PAGE_SIZE;
	uint64_t access = below(mutator, GR_ACCESS_EXECUTE + 1);

	if (!mapping || below(mutator, 2)) {
		struct region added = { any_address(mutator) / GR_PAGE_SIZE * GR_PAGE_SIZE, size,
					access };

		ARRAY_PUSH(*mappings, added);
		regions_sort(mappings);
	} else if (below(mutator, 2)) {
		mapping->access = access;
	} else {
		mapping->size = size;
	}
}

static void change_port(struct mutator *mutator)
{
	struct port *port = ANY_OF(mutator, mutator->recording.ports);

	if (!port)
		return;
	if (below(mutator, 2)) {
		port->address = any_address(mutator);
	} else if (port->loop_count < GR_MAX_LOOPS && below(mutator, 2)) {
		port->loops[port->loop_count].count = any_number(mutator, port_elements(port));
		port->loops[port->loop_count++].stride = any_number(mutator, 0);
	} else {
		port->stored_type = below(mutator, 2) ? GR_TYPE_FLOAT16 : port->type;
		port->shape[0] = any_number(mutator, port->shape[0]);
	}
}

size_t fuzz_mutate_recording(uint8_t *data, size_t size, size_t room, uint64_t seed)
{
	static void (*const changes[])(
		struct mutator *) = { add_action,    add_action,     change_action, change_action,
				      repeat_action, drop_action,    change_upload, change_upload,
				      change_upload, change_mapping, change_port,   add_writes };
	struct mutator mutator = { .seed = seed };
	byte_array bytes = fuzz_bytes(data, size), changed = { 0 };
	struct diag diag;

	fuzz_mend_checksum(&bytes);
	if (below(&mutator, 4) && elf_has_magic(&bytes) &&
	    recording_parse("input", &bytes, &mutator.recording, &diag)) {
		changes[below(&mutator, COUNT_OF(changes))](&mutator);
		elf_encode(&mutator.recording, below(&mutator, 4), &changed, &diag);
		recording_free(&mutator.recording);
	}
	if (changed.count && changed.count <= room) {
		size = changed.count;
		memcpy(data, changed.items, size);
	} else {
		size = fuzz_mutate_sparse(data, size, room, random_next(&mutator.seed));
	}
	ARRAY_FREE(bytes);
	ARRAY_FREE(changed);
	return size;
}
