#include "capture/live/follow.h"

#include <inttypes.h>
#include <string.h>

#include "analysis/byteset.h"
#include "base/bytes.h"
#include "capture/live/later.h"
#include "capture/trace/jobs.h"
#include "gr/half.h"
#include "recording/element.h"
#include "recording/operands.h"
#include "recording/snapshot.h"

struct follower {
	const struct capture *capture;
	const struct recording *recording;
	const struct trace *trace;
	struct snapshot snapshot;
	struct byteset unknown; /* state, which inferences before the recorded one have changed */
	struct departure *departure;
	struct diag *diag;
};

static void convert(const uint8_t *from, enum gr_type from_type, uint8_t *to, enum gr_type to_type)
{
	uint64_t bits = load_le(from, type_size(from_type));

	if (from_type != to_type)
		bits = to_type == GR_TYPE_FLOAT16 ? gr_float_to_half((uint32_t)bits)
						  : gr_half_to_float((uint16_t)bits);
	store_le(to, type_size(to_type), bits);
}

static bool is_plain(const struct port *port)
{
	return !port->loop_count && port->type == port->stored_type;
}

static void copy_in(struct follower *follower, size_t index)
{
	const struct port *port = &follower->recording->ports.items[index];
	const uint8_t *values = last_part(port, &follower->trace->values.items[index].in);
	uint8_t stored[sizeof(uint64_t)];

	if (is_plain(port))
		snapshot_write(&follower->snapshot, port->address, values, port_size(port));
	for (uint64_t i = 0, count = is_plain(port) ? 0 : port_elements(port); i < count; i++) {
		convert(values + i * type_size(port->type), port->type, stored, port->stored_type);
		snapshot_write(&follower->snapshot, port->address + port_element_offset(port, i),
			       stored, type_size(port->stored_type));
	}
}

static bool report_element(struct follower *follower, const struct port *port, enum gr_type type,
			   const uint8_t *ours, const uint8_t *theirs)
{
	*follower->departure =
		(struct departure){ true, element_get(ours, type), element_get(theirs, type) };
	return diag_fail(follower->diag, "the CPU turns %.9g into %.9g in port '%s'",
			 follower->departure->from, follower->departure->to, port->name);
}

static bool copy_out(struct follower *follower, size_t index)
{
	const struct port *port = &follower->recording->ports.items[index];
	const uint8_t *given = last_part(port, &follower->trace->values.items[index].out);
	uint64_t size = port_size(port);
	uint8_t *values = xcalloc(size, 1), stored[sizeof(uint64_t)];

	if (is_plain(port))
		snapshot_read(&follower->snapshot, port->address, values, size);
	for (uint64_t i = 0, count = is_plain(port) ? 0 : port_elements(port); i < count; i++) {
		snapshot_read(&follower->snapshot, port->address + port_element_offset(port, i),
			      stored, type_size(port->stored_type));
		convert(stored, port->stored_type, values + i * type_size(port->type), port->type);
	}
	size_t at = elements_find_difference(port->type, values, given, size, 0);

	if (at < size)
		report_element(follower, port, port->type, values + at, given + at);
	free(values);
	return at == size;
}

static bool report(struct follower *follower, size_t job, uint32_t buffer, uint64_t address)
{
	uint8_t ours[sizeof(uint64_t)], theirs[sizeof(uint64_t)];

	ARRAY_FOR_EACH(port, follower->recording->ports) {
		size_t size = type_size(port->stored_type);

		if (port->role == GR_ROLE_OUTPUT || address - port->address >= port_span(port))
			continue;
		address -= (address - port->address) % size;
		snapshot_read(&follower->snapshot, address, ours, size);
		trace_read(follower->trace, buffer, BEFORE_JOB(job),
			   address - follower->trace->buffers.items[buffer].address, theirs, size);
		return report_element(follower, port, port->stored_type, ours, theirs);
	}
	return diag_fail(follower->diag, "%s: the CPU gives it other bytes at 0x%" PRIx64,
			 trace_job_name(follower->capture->traces, job).text, address);
}

static bool compare_range(struct follower *follower, size_t job, uint32_t buffer,
			  struct range range)
{
	uint64_t start = follower->trace->buffers.items[buffer].address;
	uint8_t ours[GPU_PAGE_SIZE];

	for (uint64_t at = range.start, size; at < range.end; at += size) {
		const uint8_t *theirs =
			trace_bytes(follower->trace, buffer, BEFORE_JOB(job), at - start);

		size = MIN(range.end - at, GPU_PAGE_SIZE - at % GPU_PAGE_SIZE);
		snapshot_read(&follower->snapshot, at, ours, size);
		if (memcmp(ours, theirs, size) != 0)
			return report(follower, job, buffer,
				      at + elements_find_difference(GR_TYPE_UINT8, ours, theirs,
								    size, 0));
	}
	return true;
}

static bool compare_reads(struct follower *follower, size_t job, uint32_t id, struct ranges *reads)
{
	const struct trace_buffer *buffer = &follower->trace->buffers.items[id];

	RANGES_FOR_EACH(read, ranges_first_inside, reads, buffer->address,
			buffer->address + buffer->size)
		RANGES_FOR_EACH(part, byteset_first_outside, &follower->unknown, read.start,
				read.end)
			if (!compare_range(follower, job, id, part))
				return false;
	return true;
}

static void take_results(struct follower *follower, size_t job, uint32_t id, struct ranges *writes)
{
	const struct trace_buffer *buffer = &follower->trace->buffers.items[id];

	RANGES_FOR_EACH(part, ranges_first_inside, writes, buffer->address,
			buffer->address + buffer->size) {
		for (uint64_t at = part.start, size; at < part.end; at += size) {
			size = MIN(part.end - at, GPU_PAGE_SIZE - at % GPU_PAGE_SIZE);
			byte_array result = { (uint8_t *)trace_bytes(follower->trace, id,
								     AFTER_JOB(job),
								     at - buffer->address),
					      size, 0 };

			/* A bound may cover the weights, which writing would copy. */
			if (!snapshot_holds(&follower->snapshot, at, &result))
				snapshot_write(&follower->snapshot, at, result.items, size);
		}
		byteset_remove(&follower->unknown, part);
	}
}

static bool follow_job(struct follower *follower, size_t job, struct footprint *footprint)
{
	ARRAY_FOR_EACH(id, follower->trace->jobs.items[job].buffers) {
		if (!compare_reads(follower, job, *id, &footprint->control) ||
		    !compare_reads(follower, job, *id, touched_at_most(&footprint->reads)))
			return false;
		take_results(follower, job, *id, touched_at_most(&footprint->writes));
		take_results(follower, job, *id, &footprint->status);
	}
	return true;
}

static bool follow_action(struct follower *follower, const struct action *action,
			  struct footprint *footprint)
{
	if (action_is_job(action))
		return follow_job(follower, action->origin, footprint);
	if (action->opcode == GR_OP_COPY_OUT)
		return copy_out(follower, action->port);
	if (action->opcode == GR_OP_COPY_IN)
		copy_in(follower, action->port);
	if (action->opcode == GR_OP_COPY &&
	    byteset_touches(&follower->unknown,
			    (struct range){ action->source, action->source + action->size }))
		byteset_add(&follower->unknown,
			    (struct range){ action->address, action->address + action->size });
	snapshot_apply(&follower->snapshot, action);
	return true;
}

bool follow_trace(const struct capture *capture, struct lowered *lowered, const struct trace *trace,
		  struct departure *departure, struct diag *diag)
{
	struct follower follower = { capture,
				     &lowered->recording,
				     trace,
				     .snapshot.borrows = true,
				     .departure = departure,
				     .diag = diag };
	struct footprint *footprint = lowered->footprints.items;
	bool ok = capture_compare_jobs(capture, capture->traces, trace, diag);

	ARRAY_FOR_EACH(entry, lowered->recording.entries) {
		ARRAY_FOR_EACH(action, entry->actions) {
			ok = ok && follow_action(&follower, action, footprint);
			footprint += action_is_job(action);
		}
		if (entry_is_init(entry) && (capture->warm_up || capture->skip))
			byteset_add_all(&follower.unknown, &lowered->state);
	}
	snapshot_free(&follower.snapshot);
	byteset_free(&follower.unknown);
	return ok && follow_later_writes(capture, lowered, trace, diag);
}
