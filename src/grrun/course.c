#include "src/grrun/course.h"

#include <inttypes.h>

#include "cli/file.h"
#include "cli/progress.h"

struct course {
	struct control *control;
	const struct entry_order *order;
	uint64_t repeat;
	struct rounds restored;
	struct order_place place;
	struct diag *diag;
	bool failed;
};

static const char *checkpoint_name(const struct course *course)
{
	return file_display_name(course->control->options->restore);
}

/* Too many are asked for if the stopped run's command line is given again, with --restore added. */
static void check_rounds(const struct course *course)
{
	const struct rounds *restored = &course->restored;

	if (course->repeat < restored->left ||
	    (restored->some_ended && course->repeat > restored->left))
		diag_print("%1$s: warning: --repeat %2$" PRIu64 " counts from the round that it "
			   "stopped in; to end where its run would have, give --repeat %3$" PRIu64,
			   checkpoint_name(course), course->repeat, restored->left);
}

static bool resume(struct course *course, uint32_t entry)
{
	size_t uses = 0;

	for (size_t i = 0; i < course->order->entries.count; i++) {
		if (course->order->entries.items[i] == entry) {
			course->place.next = i + 1;
			uses++;
		}
	}
	if (uses != 1)
		return diag_fail(
			course->diag,
			"%s: it stopped in the entry '%s'; name that with --entry, once only",
			checkpoint_name(course), gr_entry_name(course->control->player->gr, entry));
	return control_resume(course->control, entry, course->diag);
}

static bool restore(struct course *course)
{
	struct control *control = course->control;
	bool has_init = recording_find_entry(control->recording, INIT_ENTRY);
	uint32_t entry;

	course->place.next = has_init;
	if ((has_init && !control_prepare(control, course->diag)) ||
	    !checkpoint_restore(control->options->restore, control->player, &entry,
				&course->restored, course->diag))
		return false;
	check_rounds(course);
	return entry == GR_NONE || resume(course, entry);
}

static bool replay(void *context, uint32_t entry)
{
	struct course *course = context;

	control_name_round(course->control, course->place.round, course->repeat);
	course->failed = !control_replay(course->control, entry, course->diag);
	return !course->failed && !course->control->stopped;
}

bool course_run(struct control *control, const struct entry_order *order, uint64_t repeat,
		struct rounds *rounds, struct diag *diag)
{
	struct course course = {
		.control = control, .order = order, .repeat = repeat, .diag = diag
	};

	if (control->options->restore && !restore(&course))
		return false;
	if (!control->stopped)
		entry_order_run_from(order, control->recording, repeat, &course.place, replay,
				     &course);
	progress_clear();
	if (course.failed)
		return false;
	bool some_ended = course.place.round || course.restored.some_ended;

	*rounds = control->stopped && (repeat > 1 || some_ended)
			  ? (struct rounds){ repeat - course.place.round, some_ended }
			  : (struct rounds){ 0 };
	control_warn_of_unused(control);
	return true;
}
