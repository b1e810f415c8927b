#include "runner/course.h"

#include "base/file.h"
#include "base/progress.h"

struct course {
	struct control *control;
	const struct options *options;
	const struct entry_order *order;
	const struct port_files *files;
	struct history *history;
	struct order_place place;
	struct diag *diag;
	bool failed;
};

static bool check_call(struct course *course, const struct restored *restored)
{
	const struct options *options = course->options;
	size_t *next = &course->place.next;

	return (restore_find_place(restored, course->files->recording, course->order, next,
				   course->diag) &&
		restore_count_rounds(restored, options->repeat_given ? options->repeat : 0,
				     &course->history->rounds, course->diag) &&
		restore_check_inputs(restored, course->files, course->order, *next, course->history,
				     course->diag)) ||
	       diag_in_file(course->diag, file_display_name(options->control.restore));
}

static bool restore(struct course *course)
{
	struct control *control = course->control;
	struct restored restored = { 0 };
	bool ok = (!recording_has_init(control->recording) ||
		   control_prepare(control, course->diag)) &&
		  checkpoint_restore(control->options->restore, control->player, control->recording,
				     &restored, course->diag) &&
		  check_call(course, &restored) &&
		  (restored.entry == GR_NONE ||
		   control_resume(control, restored.entry, course->diag));

	history_free(&restored.history);
	return ok;
}

static bool replay(void *context, uint32_t entry)
{
	struct course *course = context;

	control_name_round(course->control, course->place.round, course->history->rounds.left);
	course->history->begun[entry] = 1;
	course->failed = !control_replay(course->control, entry, course->diag);
	return !course->failed && !course->control->stopped;
}

bool course_run(struct control *control, const struct options *options,
		const struct entry_order *order, const struct port_files *files,
		struct history *history, struct diag *diag)
{
	struct course course = { control, options, order, files, history, .diag = diag };
	struct rounds *rounds = &history->rounds;

	history_start(history, control->recording);
	*rounds = (struct rounds){ options->repeat, options->repeat, false };
	if (options->control.save || options->control.restore)
		restore_digest_inputs(history, files);
	if (options->control.restore && !restore(&course))
		return false;
	if (!control->stopped)
		entry_order_run_from(order, control->recording, rounds->left, &course.place, replay,
				     &course);
	progress_clear();
	if (course.failed)
		return false;
	rounds->left -= course.place.round;
	rounds->some_ended |= course.place.round != 0;
	if (!control->stopped)
		*rounds = (struct rounds){ 0 };
	control_warn_of_unused(control);
	return true;
}
