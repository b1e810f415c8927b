/* Looks for whole tensors in the history of GPU memory. */
#include <string.h>

#include "base/bytes.h"
#include "base/progress.h"
#include "capture/lower/layout.h"
#include "capture/lower/plan.h"
#include "gr/half.h"
#include "recording/element.h"

enum {
	MAX_ELEMENT_SIZE = sizeof(uint64_t),
	/* Places that match one element in every run. Magic values leave only a few. */
	MAX_CANDIDATES = 256
};

/* False unless converting back gives the same. */
static bool convert(const uint8_t *from, enum gr_type type, uint8_t *to)
{
	if (type == GR_TYPE_FLOAT16) {
		store_le(to, sizeof(float),
			 gr_half_to_float((uint16_t)load_le(from, sizeof(uint16_t))));
		return false;
	}
	uint32_t single = (uint32_t)load_le(from, sizeof(float));

	store_le(to, sizeof(uint16_t), gr_float_to_half(single));
	return gr_half_to_float(gr_float_to_half(single)) == single;
}

static void form_free(struct form *form)
{
	for (size_t run = 0; run < COUNT_OF(form->bytes); run++)
		free(form->bytes[run]);
	*form = (struct form){ 0 };
}

static void add_converted(const struct plan *plan, struct forms *forms, bool must_be_exact)
{
	const struct form *plain = &forms->items[0];
	struct form *other = &forms->items[1];
	size_t count = plain->size / type_size(plain->type);
	bool exact = true;

	other->type = plain->type == GR_TYPE_FLOAT32 ? GR_TYPE_FLOAT16 : GR_TYPE_FLOAT32;
	other->size = count * type_size(other->type);
	for (size_t run = 0; run < plan->run_count; run++) {
		other->bytes[run] = xcalloc(other->size, 1);
		for (size_t i = 0; i < count; i++)
			exact &=
				convert(plain->bytes[run] + i * type_size(plain->type), plain->type,
					other->bytes[run] + i * type_size(other->type));
	}
	if (exact || !must_be_exact)
		forms->count++;
	else
		form_free(other);
}

void forms_make(const struct plan *plan, const struct placement *placement, bool in,
		struct forms *forms)
{
	size_t index = (size_t)(placement->tensor - plan->capture->tensors.items);
	struct form *plain = &forms->items[0];

	forms_free(forms);
	forms->count = 1;
	plain->type = placement->tensor->port.type;
	plain->size = placement->size;
	for (size_t run = 0; run < plan->run_count; run++) {
		const struct tensor_value *value = &plan->runs[run]->values.items[index];
		const byte_array *bytes = in ? &value->in : &value->out;

		plain->bytes[run] = bytes->items + bytes->count - plain->size;
	}
	if (type_is_float(plain->type) && !(in ? placement->declared_in : placement->declared_out))
		add_converted(plan, forms, !in);
}

void forms_free(struct forms *forms)
{
	form_free(&forms->items[1]);
	forms->count = 0;
}

bool same_layout(const struct port *a, const struct port *b)
{
	return a->stored_type == b->stored_type && a->loop_count == b->loop_count &&
	       !memcmp(a->loops, b->loops, a->loop_count * sizeof(*a->loops));
}

struct search {
	const struct plan *plan;
	const struct form *form;
	size_t runs, element_size;
	size_t anchor; /* the offset in the form of the element to look for first */
	size_t end_job, candidates;
	match_array *matches;
	bool in;
};

/* The first element that tells places apart; those before it are taken to be dense. */
static size_t choose_anchor(const struct search *search)
{
	const struct form *form = search->form;

	for (size_t at = 0; at < form->size; at += search->element_size) {
		if (search->runs == 1 && !all_zero(form->bytes[0] + at, search->element_size))
			return at;
		for (size_t run = 1; run < search->runs; run++)
			if (memcmp(form->bytes[run] + at, form->bytes[0] + at,
				   search->element_size) != 0)
				return at;
	}
	return 0;
}

static bool anchor_is_at(const struct search *search, uint32_t buffer, uint64_t offset, moment when)
{
	uint8_t element[MAX_ELEMENT_SIZE];

	for (size_t run = 0; run < search->runs; run++) {
		trace_read(search->plan->runs[run], buffer, when, offset, element,
			   search->element_size);
		if (memcmp(element, search->form->bytes[run] + search->anchor,
			   search->element_size) != 0)
			return false;
	}
	return true;
}

static bool try_layout(struct search *search, uint32_t buffer, uint64_t offset, moment when)
{
	const struct trace_buffer *geometry = plan_buffer(search->plan, buffer);
	uint64_t first = offset - search->anchor;
	uint8_t *memory[CAPTURE_MAX_TRACES];
	struct match match = { buffer,
			       JOB_OF_MOMENT(when),
			       { .address = geometry->address + first,
				 .stored_type = search->form->type } };
	struct layout_search layout = { search->runs,
					(const uint8_t *const *)memory,
					geometry->size - first,
					(const uint8_t *const *)search->form->bytes,
					search->form->size / search->element_size,
					search->element_size };

	for (size_t run = 0; run < search->runs; run++) {
		memory[run] = xreallocarray(NULL, layout.memory_size, 1);
		trace_read(search->plan->runs[run], buffer, when, first, memory[run],
			   layout.memory_size);
	}
	bool found = layout_find(&layout, 0, &match.port);

	for (size_t run = 0; run < search->runs; run++)
		free(memory[run]);
	if (found)
		ARRAY_PUSH(*search->matches, match);
	return found;
}

/* The rest of an output may come from later jobs. Takes the last job that leaves it whole. */
static void follow_output(struct search *search, uint32_t buffer, uint64_t offset, moment when)
{
	const struct trace_buffer *listed = plan_buffer(search->plan, buffer);
	const struct listing *listings = listed->listings.items;
	size_t first = trace_find_listing(listed, JOB_OF_MOMENT(when)), end = first;
	moment tried = LAST_MOMENT;

	while (end < listed->listings.count && listings[end].job < search->end_job &&
	       anchor_is_at(search, buffer, offset, AFTER_JOB(listings[end].job)))
		end++;
	while (end-- > first && listings[end].job >= search->plan->first_job) {
		moment after = AFTER_JOB(listings[end].job);

		if (tried != LAST_MOMENT &&
		    next_change(search->plan, search->runs, buffer, after + 1) > tried)
			continue;
		if (try_layout(search, buffer, offset, after))
			return;
		tried = after;
	}
}

static void try_place(struct search *search, uint32_t buffer, uint64_t offset, moment when)
{
	if (offset < search->anchor || !anchor_is_at(search, buffer, offset, when) ||
	    anchor_is_at(search, buffer, offset, when - 1))
		return;
	size_t found = search->matches->count;

	if (search->in)
		try_layout(search, buffer, offset, when);
	else
		follow_output(search, buffer, offset, when);
	/* A loop puts a tensor in the same place many times, and that is no sign of weak values. */
	search->candidates += !found || found == search->matches->count ||
			      search->matches->items[found].port.address !=
				      search->matches->items[found - 1].port.address;
}

static void search_page(struct search *search, const struct page_change *change, moment when)
{
	const uint8_t *page = pages_get(search->plan->user->pages, change->page), *hit = page;
	const uint8_t *element = search->form->bytes[search->runs - 1] + search->anchor;

	while (search->candidates <= MAX_CANDIDATES &&
	       (hit = memmem(hit, (size_t)(page + GPU_PAGE_SIZE - hit), element,
			     search->element_size))) {
		size_t offset = (size_t)(hit++ - page);

		if (offset % search->element_size == 0)
			try_place(search, change->buffer,
				  (uint64_t)change->index * GPU_PAGE_SIZE + offset, when);
	}
}

/* A page that did not change in the last run can't hold its values for the first time. */
static bool search_forms(struct search *search, const struct forms *forms)
{
	const struct trace *last = search->plan->runs[search->runs - 1];

	for (size_t i = 0; i < forms->count; i++) {
		search->form = &forms->items[i];
		search->element_size = type_size(search->form->type);
		search->anchor = choose_anchor(search);
		for (size_t job = 0; job < search->end_job; job++) {
			const struct trace_job *changes = &last->jobs.items[job];

			progress_show("searching for a port, job", job + 1, search->end_job);
			ARRAY_FOR_EACH(change, *(search->in ? &changes->by_cpu : &changes->by_gpu))
				search_page(search, change,
					    search->in ? BEFORE_JOB(job) : AFTER_JOB(job));
		}
	}
	return search->candidates <= MAX_CANDIDATES;
}

static int compare_matches(const void *a, const void *b)
{
	const struct match *one = a, *other = b;

	return one->job != other->job ? COMPARE(one->job, other->job)
				      : COMPARE(one->port.address, other->port.address);
}

bool search_input(const struct plan *plan, const struct forms *forms, match_array *matches)
{
	struct search search = { plan, .runs = plan->real_runs, .end_job = plan->user->jobs.count,
				 .matches = matches, .in = true };
	bool ok = search_forms(&search, forms);

	ARRAY_SORT(*matches, compare_matches);
	return ok;
}

bool search_output(const struct plan *plan, const struct forms *forms, size_t end_job,
		   match_array *matches)
{
	struct search search = { plan, .runs = plan->run_count, .end_job = end_job,
				 .matches = matches };
	bool ok = search_forms(&search, forms);

	ARRAY_SORT(*matches, compare_matches);
	return ok;
}
