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

/* As when the stopped run's own command line is given again, with --restore added. */
static bool would_overrun(const struct course *course)
{
	return course->restored.some_ended && course->repeat > course->restored.left;
}

static bool refuse_overrun(const struct course *course)
{
	return diag_fail(course->diag,
			 "%1$s: --repeat counts from the round that it stopped in, so %2$" PRIu64
			 " would go past the end of its run; give --repeat %3$" PRIu64,
			 checkpoint_name(course), course->repeat, course->restored.left);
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
	/* One that is to be stopped again may not get that far. */
	if (would_overrun(course) && !control->options->last_job)
		return refuse_overrun(course);
	return entry == GR_NONE || resume(course, entry);
}

static bool replay(void *context, uint32_t entry)
{
	struct course *course = context;

	control_name_round(course->control, course->place.round, course->repeat);
	course->failed = !control_replay(course->control, entry, course->diag);
	return !course->failed && !course->control->stopped;
}

static bool check_end(const struct course *course)
{
	if (course->repeat < course->restored.left)
		diag_print("%s: warning: its run had %" PRIu64
			   " rounds left, counting the one that "
			   "it stopped in, and --repeat is %" PRIu64,
			   checkpoint_name(course), course->restored.left, course->repeat);
	return !would_overrun(course) || refuse_overrun(course);
}

bool course_run(struct control *control, const struct entry_order *order, uint64_t repeat,
		struct rounds *rounds, struct diag *diag)
{
	struct course course = {
		.control = control, .order = order, .repeat = repeat, .diag = diag
	};

	if (control->options->restore && !restore(&course))
		return false;
	uint64_t count = would_overrun(&course) ? course.restored.left : repeat;

	if (!control->stopped)
		entry_order_run_from(order, control->recording, count, &course.place, replay,
				     &course);
	progress_clear();
	if (course.failed || (!control->stopped && !check_end(&course)))
		return false;
	bool some_ended = course.place.round || course.restored.some_ended;

	*rounds = control->stopped && (count > 1 || some_ended)
			  ? (struct rounds){ count - course.place.round, some_ended }
			  : (struct rounds){ 0 };
	control_warn_of_unused(control);
	return true;
}
