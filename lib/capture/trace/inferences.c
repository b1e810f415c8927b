#include "capture/trace/inferences.h"

#include <string.h>

#include "base/bytes.h"
#include "grrec.h"

/* An inference may mark its input more than once, as for each of its entries. */
static void find_later(const struct capture *capture, const struct tensor *input,
		       struct inferences *inferences)
{
	const struct trace *user = capture->traces;
	size_t calls = 0, calls_in_each = 0, calls_since = 0;

	ARRAY_FOR_EACH(mark, user->marks) {
		if (mark->kind != GRREC_INPUT || strcmp(mark->name, input->port.name) != 0 ||
		    calls++ < capture->warm_up)
			continue;
		if (!calls_in_each)
			inferences->marked_job = mark->jobs_before;
		if (!calls_in_each || mark->jobs_before < inferences->end_job)
			calls_in_each++;
		else if (calls_since++ % calls_in_each == 0 && mark->jobs_before < user->jobs.count)
			ARRAY_PUSH(inferences->later, mark->jobs_before);
	}
}

static bool has_later_input(const struct capture *capture, size_t job)
{
	ARRAY_FOR_EACH(mark, capture->traces[0].marks)
		if (mark->kind == GRREC_INPUT && mark->jobs_before >= job)
			return true;
	return false;
}

/* For a loop that takes its inputs once, or from files. Each output's mark ends an inference. */
static void find_later_by_output(const struct capture *capture, const struct tensor *output,
				 struct inferences *inferences)
{
	size_t calls = 0, end = 0;

	ARRAY_FOR_EACH(mark, capture->traces[0].marks) {
		if (mark->kind != GRREC_OUTPUT || strcmp(mark->name, output->port.name) != 0)
			continue;
		if (calls == capture->warm_up)
			inferences->marked_job = end;
		else if (calls > capture->warm_up && mark->jobs_before > end)
			ARRAY_PUSH(inferences->later, end);
		end = mark->jobs_before;
		calls++;
	}
	if (inferences->later.count)
		inferences->end_job = inferences->later.items[0];
}

struct inferences inferences_find(const struct capture *capture)
{
	size_t jobs = capture->traces[0].jobs.count, next_input = SIZE_MAX, last_output = 0, calls;
	struct inferences inferences = { .end_job = jobs };
	const struct tensor *leader = NULL, *closer = NULL;

	ARRAY_FOR_EACH(tensor, capture->tensors) {
		const struct mark *mark = capture_find_mark(capture, tensor, GRREC_INPUT,
							    capture->warm_up + 1, &calls);

		if (calls > capture->warm_up + 1 && mark->jobs_before < next_input) {
			next_input = mark->jobs_before;
			leader = tensor;
		}
		mark = capture_find_mark(capture, tensor, GRREC_OUTPUT, capture->warm_up, NULL);
		size_t end = mark ? mark->jobs_before : SIZE_MAX;

		if (tensor_is_out(tensor) && end > last_output) {
			last_output = end;
			closer = tensor;
		}
	}
	size_t end = MAX(next_input, last_output);

	if (leader && end && end < jobs) {
		inferences.end_job = end;
		find_later(capture, leader, &inferences);
	} else if (!leader && closer && last_output < jobs &&
		   !has_later_input(capture, last_output)) {
		find_later_by_output(capture, closer, &inferences);
	}
	return inferences;
}

size_t inferences_end(const struct inferences *inferences, const struct trace *user, size_t index)
{
	return index + 1 < inferences->later.count ? inferences->later.items[index + 1]
						   : user->jobs.count;
}

size_t inferences_begun(const struct inferences *inferences, size_t jobs_before, bool is_input)
{
	size_t count = 0;

	while (count < inferences->later.count &&
	       inferences->later.items[count] < jobs_before + is_input)
		count++;
	return count;
}
