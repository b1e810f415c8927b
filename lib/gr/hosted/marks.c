/*
 * A driver may hide a fault, so that a job seems to end well without having written anything. So
 * outputs that the jobs overwrite are marked before an entry's first job, and no mark may be left
 * after its last; likewise each job's own results. Marks are random, and a run of eight bytes is
 * too long to match by chance.
 */
#include "gr/hosted/hosted.h"

/* Reading uncached memory is slow, so a large port has a mark only here and there. */
enum {
	MARK_SIZE = 8,
	DENSE_MARKS = 512,
	WIDEST_SPACING = 1024 / MARK_SIZE
};

/* These are the flags in a binding's `marks`. */
enum {
	LISTED = 1,   /* The file says that jobs overwrite the port. */
	MARKED = 2,   /* The entry under way marks it. */
	SURVIVED = 4, /* A mark was left in the last try. */
	FLIPPED = 8   /* So this try's marks have every bit flipped. */
};

#define SCRAMBLER 0x9e3779b97f4a7c15ULL

gr_result gr_check_overwritten(struct gr *gr)
{
	struct gr_marks *marks = &gr_hosting(gr)->marks;

	marks->entry = marks->job_action = marks->writes.sought = marks->first_writes.sought =
		GR_NONE;
	GR_TRY(gr_find_section(gr, GR_JOB_WRITES_NAME, &marks->writes.list));
	GR_TRY(gr_find_section(gr, GR_FIRST_WRITES_NAME, &marks->first_writes.list));
	return gr_find_section(gr, GR_OVERWRITTEN_NAME, &marks->ports);
}

/* A file that has only the first list would lose its marks in a queue. */
bool gr_can_mark_queued(struct gr *gr)
{
	const struct gr_marks *marks = &gr_hosting(gr)->marks;

	return marks->writes.list.next == marks->writes.list.end ||
	       marks->first_writes.list.next != marks->first_writes.list.end;
}

static void note_overwritten_ports(struct gr *gr)
{
	struct gr_reader ports;

	for (uint32_t i = 0; i < gr->summary.ports; i++)
		gr->bindings[i].marks &= SURVIVED;
	gr_copy(&ports, &gr_hosting(gr)->marks.ports, sizeof(ports));
	while (ports.next < ports.end && !ports.failed) {
		uint64_t index = gr_read_number(&ports);

		if (!ports.failed && index < gr->summary.ports)
			gr->bindings[index].marks |= LISTED;
	}
}

/* Finds the actions at which an entry's first and last jobs run, and the outputs to mark. */
static gr_result survey(struct gr *gr, uint32_t entry)
{
	struct gr_marks *marks = &gr_hosting(gr)->marks;
	struct gr_walk walk;

	note_overwritten_ports(gr);
	marks->entry = marks->first_job = marks->last_job = GR_NONE;
	GR_TRY(gr_walk_begin(gr, &walk, entry, gr_has_init(gr) && entry));
	while (gr_walk_has_next(&walk)) {
		GR_TRY(gr_walk_next(gr, &walk));
		if (walk.ends_job) {
			marks->last_job = gr_walk_number(&walk);
			marks->first_job = (uint32_t)gr_min(marks->first_job, marks->last_job);
		} else if (walk.action.opcode == GR_OP_COPY_OUT && marks->first_job != GR_NONE) {
			struct gr_binding_slot *slot = &gr->bindings[walk.action.port];

			if (slot->marks & LISTED)
				slot->marks |= MARKED;
		}
	}
	marks->entry = entry;
	return GR_OK;
}

static uint64_t scramble(struct gr *gr, uint64_t place)
{
	uint64_t bits = (gr_hosting(gr)->marks.seed + place) * SCRAMBLER;

	return (bits ^ bits >> 32) * SCRAMBLER;
}

struct visit {
	struct gr_port port;
	enum gr_transfer direction;
	bool flipped;
};

static uint64_t mark_of(struct gr *gr, const struct visit *visit, uint32_t index)
{
	const struct gr_port *port = &visit->port;
	uint64_t bits = scramble(gr, port->address + index);

	return (visit->flipped ? ~bits : bits) >> (64 - port->stored_size * 8);
}

/* Writes a mark on `count` elements; or says whether they all still have it. */
static bool visit_mark(struct gr *gr, const struct visit *visit, uint32_t first, uint32_t count)
{
	const struct gr_port *port = &visit->port;
	uint8_t bytes[sizeof(uint64_t)];

	for (uint32_t i = first; i < first + count; i++) {
		uint64_t mark = mark_of(gr, visit, i);

		gr_store_le(bytes, port->stored_size, mark);
		gr_transfer(gr, visit->direction, gr_element_address(port, i), bytes,
			    port->stored_size);
		if (gr_load_le(bytes, port->stored_size) != mark)
			return false;
	}
	return visit->direction == GR_FROM_GPU;
}

/* Returns the first element whose mark is left, or GR_NONE. The port's end always has one. */
static uint32_t visit_port(struct gr *gr, const struct visit *visit)
{
	uint32_t elements = (uint32_t)visit->port.elements;
	uint32_t count = (uint32_t)gr_min(MARK_SIZE / visit->port.stored_size, elements);
	uint32_t last = elements - count;
	uint64_t step = count * gr_min(1 + elements / count / DENSE_MARKS, WIDEST_SPACING);

	for (uint32_t first = 0;; first = (uint32_t)gr_min(first + step, last)) {
		if (visit_mark(gr, visit, first, count))
			return first;
		if (first == last)
			return GR_NONE;
	}
}

/* A result shorter than a mark may match by chance. Another try, with each bit flipped, tells. */
static bool can_try_again(const struct gr *gr)
{
	const struct gr_run *run = &gr->supervisor.run;

	return run->failures < gr->supervisor.settings.retries && !run->checkpoint.jobs &&
	       !run->delivered;
}

static gr_result visit_ports(struct gr *gr, enum gr_transfer direction)
{
	struct visit visit;

	visit.direction = direction;
	for (uint32_t i = 0; i < gr->summary.ports; i++) {
		struct gr_binding_slot *slot = &gr->bindings[i];

		if (!(slot->marks & MARKED))
			continue;
		if (direction == GR_TO_GPU) {
			bool flips = slot->marks & SURVIVED && gr->supervisor.run.failures;

			slot->marks = LISTED | MARKED | (flips ? SURVIVED | FLIPPED : 0);
		}
		visit.flipped = slot->marks & FLIPPED;
		GR_TRY(gr_read_port(gr, i, &visit.port));
		gr_sync_range(gr, GR_SYNC_FOR_CPU, visit.port.address, visit.port.span);
		uint32_t left = visit_port(gr, &visit);

		if (direction == GR_TO_GPU)
			gr_sync_range(gr, GR_SYNC_FOR_GPU, visit.port.address, visit.port.span);
		bool is_sure =
			visit.flipped || visit.port.elements * visit.port.stored_size >= MARK_SIZE;

		if (left != GR_NONE && (is_sure || can_try_again(gr))) {
			slot->marks |= SURVIVED;
			gr->fault.port = i;
			return gr_fail_value(gr, GR_REASON_OUTPUT_UNWRITTEN, left, 0);
		}
	}
	return GR_OK;
}

static gr_result find_writes(struct gr *gr, struct gr_job_writes *writes, uint32_t action,
			     uint64_t *address, uint64_t *size)
{
	struct gr_reader jobs;

	gr_copy(&jobs, &writes->list, sizeof(jobs));
	if (action < writes->sought)
		writes->next = 0;
	writes->sought = action;
	for (jobs.next += writes->next; jobs.next < jobs.end;
	     writes->next = (size_t)(jobs.next - writes->list.next)) {
		uint64_t listed = gr_read_number(&jobs);

		*address = gr_read_number(&jobs);
		*size = gr_read_number(&jobs);
		if (jobs.failed)
			return GR_REASON_JOB_WRITES;
		if (listed == action)
			return gr_check_mapped(gr, *address, *size, GR_E_DATA_UNMAPPED);
		if (listed > action)
			break;
	}
	*address = *size = 0;
	return GR_OK;
}

/*
 * A fault loses whole pages, so a mark in each will do. A job that is queued has marks only where
 * those before it, which may still be running, do not go.
 */
static gr_result visit_job(struct gr *gr, uint32_t action, bool is_queued,
			   enum gr_transfer direction)
{
	struct gr_marks *marks = &gr_hosting(gr)->marks;
	uint64_t address, size;
	uint8_t bytes[MARK_SIZE];

	GR_TRY(find_writes(gr, is_queued ? &marks->first_writes : &marks->writes, action, &address,
			   &size));
	uint64_t last = address + size - MARK_SIZE;

	for (uint64_t at = address; size >= MARK_SIZE;
	     at = gr_min(at - at % GR_PAGE_SIZE + GR_PAGE_SIZE, last)) {
		gr_store_le(bytes, MARK_SIZE, scramble(gr, at + marks->job_salt));
		gr_move(gr, direction, at, bytes, MARK_SIZE);
		if (direction == GR_FROM_GPU &&
		    gr_load_le(bytes, MARK_SIZE) == scramble(gr, at + marks->job_salt)) {
			gr->fault.address = at;
			return GR_REASON_RESULT_UNWRITTEN;
		}
		if (at == last)
			break;
	}
	return GR_OK;
}

static gr_result mark_outputs(struct gr *gr, uint32_t action)
{
	const struct gr_marks *marks = &gr_hosting(gr)->marks;

	if (marks->ports.next == marks->ports.end)
		return GR_OK;
	if (marks->entry != gr->engine.entry)
		GR_TRY(survey(gr, gr->engine.entry));
	/* The survey has moved the place that a failure would name. */
	gr->fault.action = action;
	if (action != marks->first_job)
		return GR_OK;
	if (!gr->supervisor.run.failures)
		gr_hosting(gr)->marks.seed = marks->seed * SCRAMBLER + gr_now(gr);
	return visit_ports(gr, GR_TO_GPU);
}

gr_result gr_place_marks(struct gr *gr, uint32_t action)
{
	struct gr_marks *marks = &gr_hosting(gr)->marks;
	bool is_queued = gr->engine.batch.jobs > 1;

	GR_TRY(mark_outputs(gr, action));
	if (!is_queued)
		marks->job_salt = marks->job_salt * SCRAMBLER + gr_now(gr);
	return visit_job(gr, marks->job_action, is_queued, GR_TO_GPU);
}

gr_result gr_check_marks(struct gr *gr, uint32_t action)
{
	struct gr_marks *marks = &gr_hosting(gr)->marks;
	uint32_t queued = gr->engine.batch.jobs ? gr->engine.batch.jobs - 1 : 0;

	if (marks->entry == gr->engine.entry && marks->last_job == action)
		GR_TRY(visit_ports(gr, GR_FROM_GPU));
	for (uint32_t i = 0; i <= queued; i++) {
		gr->fault.action = action - queued + i;
		GR_TRY(visit_job(gr, marks->job_action - queued + i, i, GR_FROM_GPU));
	}
	marks->job_action = GR_NONE;
	return GR_OK;
}
