#include "capture/lower/search.h"

#include <string.h>

#include "base/bytes.h"
#include "base/progress.h"
#include "capture/lower/layout.h"

enum {
	MAX_ELEMENT_SIZE = sizeof(uint64_t),
	/* A candidate is a place that matches one element in every run. Magic values leave few. */
	MAX_CANDIDATES = 256
};

bool same_layout(const struct port *a, const struct port *b)
{
	return a->stored_type == b->stored_type && a->loop_count == b->loop_count &&
	       !memcmp(a->loops, b->loops, a->loop_count * sizeof(*a->loops));
}

struct search {
	const struct runs *runs;
	bool is_input;
	size_t run_count, first_job, end_job;
	const struct form *form;
	size_t element_size;
	size_t anchor; /* This is the offset in the form of the element to look for first. */
	size_t candidates;
	match_array *matches;
};

/* The anchor is the first element that tells places apart. Earlier ones are taken to be dense. */
static size_t choose_anchor(const struct search *search)
{
	const struct form *form = search->form;

	for (size_t at = 0; at < form->size; at += search->element_size) {
		if (search->run_count == 1 && !all_zero(form->bytes[0] + at, search->element_size))
			return at;
		for (size_t run = 1; run < search->run_count; run++)
			if (memcmp(form->bytes[run] + at, form->bytes[0] + at,
				   search->element_size) != 0)
				return at;
	}
	return 0;
}

static bool anchor_is_at(const struct search *search, uint32_t buffer, uint64_t offset, moment when)
{
	uint8_t element[MAX_ELEMENT_SIZE];

	for (size_t run = 0; run < search->run_count; run++) {
		trace_read(search->runs->items[run], buffer, when, offset, element,
			   search->element_size);
		if (memcmp(element, search->form->bytes[run] + search->anchor,
			   search->element_size) != 0)
			return false;
	}
	return true;
}

static bool try_layout(struct search *search, uint32_t buffer, uint64_t offset, moment when)
{
	const struct trace_buffer *geometry = runs_buffer(search->runs, buffer);
	uint64_t first = offset - search->anchor;
	uint8_t *memory[CAPTURE_MAX_TRACES];
	struct match match = { buffer,
			       JOB_OF_MOMENT(when),
			       { .address = geometry->address + first,
				 .stored_type = search->form->type } };
	struct layout_search layout = { search->run_count,
					(const uint8_t *const *)memory,
					geometry->size - first,
					(const uint8_t *const *)search->form->bytes,
					search->form->size / search->element_size,
					search->element_size };

	for (size_t run = 0; run < search->run_count; run++) {
		memory[run] = xreallocarray(NULL, layout.memory_size, 1);
		trace_read(search->runs->items[run], buffer, when, first, memory[run],
			   layout.memory_size);
	}
	bool found = layout_find(&layout, 0, &match.port);

	for (size_t run = 0; run < search->run_count; run++)
		free(memory[run]);
	if (found)
		ARRAY_PUSH(*search->matches, match);
	return found;
}

/* The rest of an output may come from later jobs. Takes the last job that leaves it whole. */
static void follow_output(struct search *search, uint32_t buffer, uint64_t offset, moment when)
{
	const struct trace_buffer *listed = runs_buffer(search->runs, buffer);
	const struct listing *listings = listed->listings.items;
	size_t first = trace_find_listing(listed, JOB_OF_MOMENT(when)), end = first;
	moment tried = LAST_MOMENT;

	while (end < listed->listings.count && listings[end].job < search->end_job &&
	       anchor_is_at(search, buffer, offset, AFTER_JOB(listings[end].job)))
		end++;
	while (end-- > first && listings[end].job >= search->first_job) {
		moment after = AFTER_JOB(listings[end].job);

		if (tried != LAST_MOMENT &&
		    runs_next_change(search->runs, search->run_count, buffer, after + 1) > tried)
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

	if (search->is_input)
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
	const uint8_t *page = pages_get(search->runs->user->pages, change->page), *hit = page;
	const uint8_t *element = search->form->bytes[search->run_count - 1] + search->anchor;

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
	const struct trace *last = search->runs->items[search->run_count - 1];

	for (size_t i = 0; i < forms->count; i++) {
		search->form = &forms->items[i];
		search->element_size = type_size(search->form->type);
		search->anchor = choose_anchor(search);
		for (size_t job = 0; job < search->end_job; job++) {
			const struct trace_job *changes = &last->jobs.items[job];

			progress_show("searching for a port, job", job + 1, search->end_job);
			ARRAY_FOR_EACH(change,
				       *(search->is_input ? &changes->by_cpu : &changes->by_gpu))
				search_page(search, change,
					    search->is_input ? BEFORE_JOB(job) : AFTER_JOB(job));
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

static bool search_size(struct search search, const struct tensor *tensor, size_t size,
			struct finding *finding)
{
	*finding =
		(struct finding){ .forms = forms_all(search.runs, tensor, search.is_input, size) };
	search.matches = &finding->matches;
	bool ok = search_forms(&search, &finding->forms);

	ARRAY_SORT(finding->matches, compare_matches);
	return ok;
}

/* A file may hold a tensor for each inference. The port is then the part after the warm-up. */
static bool may_have_parts(const struct forms *forms, size_t parts)
{
	const struct tensor *tensor = forms->tensor;

	return parts > 1 && forms_elements(forms) % parts == 0 &&
	       tensor->port.role != GR_ROLE_WEIGHT && tensor->port.role != GR_ROLE_STATE &&
	       (tensor->in_path || tensor->out_path);
}

static bool search_tensor(struct search search, const struct tensor *tensor, size_t size,
			  struct finding *finding, struct refusal *refusal)
{
	size_t parts = search.runs->capture->warm_up + 1;
	bool ok = search_size(search, tensor, size, finding);

	if (ok && !finding->matches.count && may_have_parts(&finding->forms, parts)) {
		struct finding last_part;

		ok = search_size(search, tensor, size / parts, &last_part);
		if (last_part.matches.count) {
			finding_free(finding);
			*finding = last_part;
		} else {
			finding_free(&last_part);
		}
	}
	if (ok)
		return true;
	refusal->result = LOWER_AMBIGUOUS;
	return diag_fail(
		refusal->diag,
		"port '%s': found in too many places to tell which is its own. Tried %zu runs, "
		"but its values hardly differ between them; set the inputs' range in a manifest",
		tensor->port.name, search.runs->count);
}

bool search_input(const struct runs *runs, const struct tensor *tensor, size_t size,
		  struct finding *finding, struct refusal *refusal)
{
	struct search search = { runs, .is_input = true, .run_count = runs->real_count,
				 .end_job = runs->user->jobs.count };

	return search_tensor(search, tensor, size, finding, refusal);
}

bool search_output(const struct runs *runs, const struct tensor *tensor, size_t size,
		   size_t first_job, size_t end_job, struct finding *finding,
		   struct refusal *refusal)
{
	struct search search = { runs, .run_count = runs->count, .first_job = first_job,
				 .end_job = end_job };

	return search_tensor(search, tensor, size, finding, refusal);
}

void finding_free(struct finding *finding)
{
	forms_free(&finding->forms);
	ARRAY_FREE(finding->matches);
}
