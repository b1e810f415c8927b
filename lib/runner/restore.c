#include "runner/restore.h"

#include <inttypes.h>
#include <sodium.h>
#include <string.h>

#include "base/bytes.h"
#include "recording/element.h"
#include "recording/operands.h"

void restore_digest_inputs(struct history *history, const struct port_files *files)
{
	for (size_t i = 0; i < files->recording->ports.count; i++)
		if (files->inputs[i].items)
			crypto_generichash(history->digests[i], DIGEST_SIZE, files->inputs[i].items,
					   files->inputs[i].count, NULL, 0);
}

bool restore_find_place(const struct restored *restored, const struct recording *recording,
			const struct entry_order *order, size_t *next, struct diag *diag)
{
	const struct entry *entries = recording->entries.items;
	size_t uses = 0;

	*next = recording_has_init(recording);
	if (restored->entry == GR_NONE)
		return true;
	for (size_t i = 0; i < order->entries.count; i++) {
		if (order->entries.items[i] == restored->entry) {
			*next = i + 1;
			uses++;
		}
	}
	if (uses != 1)
		return diag_fail(diag,
				 "it stopped in the entry '%s'; name that with --entry, once only",
				 entries[restored->entry].name);
	for (size_t i = 0; restored->history.begun && i < *next; i++)
		if (!restored->history.begun[order->entries.items[i]])
			return diag_fail(diag,
					 "its run did not run the entry '%s' before '%s', where it "
					 "stopped; give --entry as that run did",
					 entries[order->entries.items[i]].name,
					 entries[restored->entry].name);
	return true;
}

bool restore_count_rounds(const struct restored *restored, uint64_t asked, struct rounds *rounds,
			  struct diag *diag)
{
	const struct rounds *stored = &restored->history.rounds;

	/* Until a round has ended, a run can still become a longer one. */
	if (!stored->some_ended && MAX(asked, 1) >= stored->left) {
		*rounds = (struct rounds){ MAX(asked, 1), MAX(asked, 1), false };
		return true;
	}
	*rounds = *stored;
	return !asked || asked == stored->left || asked == stored->total ||
	       diag_fail(diag,
			 "its run has %" PRIu64 " round%s left, which --repeat %" PRIu64
			 " does not fit; leave --repeat out to end where that run would have",
			 stored->left, stored->left == 1 ? "" : "s", asked);
}

static bool memory_holds(struct gr *gr, const struct port *port, const uint8_t *value)
{
	uint8_t *memory = xcalloc(port_span(port), 1), wanted[sizeof(uint64_t)];
	bool holds = !gr_read_memory(gr, port->address, memory, port_span(port));

	for (uint64_t i = 0; holds && i < port_elements(port);
	     i++, value += type_size(port->type)) {
		if (port->stored_type == port->type)
			memcpy(wanted, value, type_size(port->type));
		else
			element_set(wanted, port->stored_type, element_get(value, port->type));
		holds = !memcmp(wanted, memory + port_element_offset(port, i),
				type_size(port->stored_type));
	}
	free(memory);
	return holds;
}

/* Marks the entries whose reading of their ports the new run will not do again. */
static void inherit_entries(const struct restored *restored, const struct recording *recording,
			    const struct entry_order *order, size_t next, uint8_t *begun)
{
	if (restored->entry != GR_NONE && restored->history.begun)
		memcpy(begun, restored->history.begun, recording->entries.count);
	for (size_t i = 0; i < next; i++)
		begun[order->entries.items[i]] = 1;
}

static bool *find_ports_read(const struct restored *restored, const struct recording *recording,
			     const uint8_t *begun)
{
	bool *is_read = xcalloc(recording->ports.count, sizeof(*is_read));

	/* Init is resumed from its start. */
	if (!restored->entry && recording_has_init(recording))
		return is_read;
	for (size_t i = 0; i < recording->entries.count; i++) {
		const action_array *actions = &recording->entries.items[i].actions;
		size_t count = begun[i] ? actions->count : 0;

		/* Without a note, memory is the only evidence, and it lacks what is to come. */
		if (i == restored->entry && !restored->history.digests)
			count = MIN(count, restored->actions);
		for (size_t j = 0; j < count; j++)
			if (actions->items[j].opcode == GR_OP_COPY_IN)
				is_read[actions->items[j].port] = true;
	}
	return is_read;
}

/* State moves on from its first value, and init's jobs may use weights up. */
static bool stays_in_memory(const struct recording *recording, const struct port *port)
{
	if (port->role == GR_ROLE_WEIGHT && recording_has_init(recording))
		ARRAY_FOR_EACH(action, recording->entries.items->actions)
			if (action_is_job(action))
				return false;
	return port->role != GR_ROLE_STATE;
}

static bool check_input(const struct restored *restored, const struct port_files *files,
			size_t index, const uint8_t *digest, struct diag *diag)
{
	const struct port *port = &files->recording->ports.items[index];
	const uint8_t *value = files->inputs[index].items;

	if (!restored->history.digests)
		return !stays_in_memory(files->recording, port) ||
		       memory_holds(files->gr, port, value) ||
		       diag_fail(diag,
				 "its memory does not hold what port '%s' is supplied with; supply "
				 "what its run had, or leave an input out if jobs have overwritten "
				 "it",
				 port->name);
	return !memcmp(restored->history.digests[index], digest, DIGEST_SIZE) ||
	       (port->role == GR_ROLE_STATE && restored->entry == GR_NONE &&
		memory_holds(files->gr, port, value)) ||
	       diag_fail(diag,
			 "its run has already read port '%s', and with other data; supply what "
			 "that run had, or run without --restore",
			 port->name);
}

bool restore_check_inputs(const struct restored *restored, const struct port_files *files,
			  const struct entry_order *order, size_t next, struct history *history,
			  struct diag *diag)
{
	const struct recording *recording = files->recording;

	inherit_entries(restored, recording, order, next, history->begun);
	bool *is_read = find_ports_read(restored, recording, history->begun), ok = true;

	for (size_t i = 0; ok && i < recording->ports.count; i++) {
		if (is_read[i] && files->inputs[i].items)
			ok = check_input(restored, files, i, history->digests[i], diag);
		else if (is_read[i] && restored->history.digests)
			memcpy(history->digests[i], restored->history.digests[i], DIGEST_SIZE);
	}
	free(is_read);
	return ok;
}
