#include "capture/lower/unknown.h"

#include <inttypes.h>

#include "capture/lower/action_draft.h"
#include "capture/lower/ports.h"

void unknowns_add(unknown_array *unknowns, const struct visit *visit, uint64_t offset,
		  uint64_t size, enum unknown_cause cause)
{
	uint64_t start = visit->buffer->address + offset;
	struct unknown *last = unknowns->count ? &unknowns->items[unknowns->count - 1] : NULL;

	if (last && last->job == visit->job && last->cause == cause && last->range.end == start)
		last->range.end += size;
	else
		ARRAY_PUSH(*unknowns, (struct unknown){ visit->job,
							{ start, start + size },
							cause,
							.is_head = visit->is_head });
}

static void describe_cause(const struct runs *runs, const struct partition *partition,
			   const struct unknown *unknown, struct refusal *refusal)
{
	const char *where = unknown->is_head ? "its uniforms or descriptors" : "one of its buffers";

	switch (unknown->cause) {
	case UNKNOWN_TOO_SCATTERED:
		diag_set(refusal->diag,
			 "rearranges data in more than %d pieces; do that on the GPU, or mark the "
			 "result with grrec_input()",
			 MAX_COPIES);
		break;
	case UNKNOWN_UNREPEATABLE:
		refusal->result = LOWER_UNREPEATABLE;
		diag_set(refusal->diag,
			 "writes bytes to %s that differ even on the same input; remove what the "
			 "program takes from the clock, random numbers or uninitialised memory, or "
			 "name it as an input",
			 where);
		break;
	case UNKNOWN_SHADER:
		refusal->result = LOWER_BRANCHES;
		diag_set(refusal->diag,
			 "writes a shader that differs from run to run, so the "
			 "sequence of jobs depends on the input. Record each branch as "
			 "an entry; see grrec-capture(1)");
		break;
	case UNKNOWN_UNSTEADY:
		refusal->result = result_of_changing_bytes(partition);
		diag_set(
			refusal->diag,
			"resets bytes of %s before some inferences only, so its work changes from "
			"one inference to the next; reset them on the GPU, as an input tells it to",
			where);
		break;
	default:
		diag_set(refusal->diag,
			 "computes bytes of %s that differ from run to run, and a replay can't "
			 "redo CPU work. Move it to the GPU, or split the recording there with "
			 "grrec_output(), grrec_entry() and grrec_input(); see grrec-capture(1)%s",
			 where,
			 runs->capture->skip
				 ? ". If a skipped inference left them, leave out --skip"
				 : "");
	}
}

bool refuse_unknown(const struct runs *runs, const struct partition *partition,
		    const struct unknown *unknown, struct refusal *refusal)
{
	if (unknown->cause == UNKNOWN_COMPUTED && unknown->partial_input)
		return refuse_not_found(runs, &unknown->partial_input->input.forms, refusal) ||
		       diag_wrap(refusal->diag, "%s: ", runs_job_name(runs, unknown->job).text);
	describe_cause(runs, partition, unknown, refusal);
	return diag_wrap(refusal->diag, "%s: before this job, at 0x%" PRIx64 ", the CPU ",
			 runs_job_name(runs, unknown->job).text, unknown->range.start);
}
