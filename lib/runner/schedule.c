#include "runner/schedule.h"

#include "base/file.h"
#include "base/progress.h"

struct schedule {
	struct control *control;
	const struct run_request *request;
	const struct entry_order *order;
	const struct port_files *files;
	struct history *history;
	struct order_place place;
	struct diag *diag;
	bool failed;
};

static bool check_request(struct schedule *schedule, const struct restored *restored)
{
	const struct run_request *request = schedule->request;
	size_t *next = &schedule->place.next;

	return (restore_find_place(restored, schedule->files->recording, schedule->order, next,
				   schedule->diag) &&
		restore_count_rounds(restored, request->repeat_given ? request->repeat : 0,
				     &schedule->history->rounds, schedule->diag) &&
		restore_check_inputs(restored, schedule->files, schedule->order, *next,
				     schedule->history, schedule->diag)) ||
	       diag_in_file(schedule->diag, file_display_name(schedule->control->options->restore));
}

static bool restore(struct schedule *schedule)
{
	struct control *control = schedule->control;
	struct restored restored = { 0 };
	bool ok = (!recording_has_init(control->recording) ||
		   control_prepare(control, schedule->diag)) &&
		  checkpoint_restore(control->options->restore, control->player, control->recording,
				     &restored, schedule->diag) &&
		  check_request(schedule, &restored) &&
		  (restored.entry == GR_NONE ||
		   control_resume(control, restored.entry, schedule->diag));

	history_free(&restored.history);
	return ok;
}

static bool replay(void *context, uint32_t entry)
{
	struct schedule *schedule = context;

	control_name_round(schedule->control, schedule->place.round,
			   schedule->history->rounds.left);
	schedule->history->begun[entry] = 1;
	schedule->failed = !control_replay(schedule->control, entry, schedule->diag);
	return !schedule->failed && !schedule->control->stopped;
}

bool schedule_run(struct control *control, const struct run_request *request,
		  const struct entry_order *order, const struct port_files *files,
		  struct history *history, struct diag *diag)
{
	struct schedule schedule = { control, request, order, files, history, .diag = diag };
	struct rounds *rounds = &history->rounds;

	history_start(history, control->recording);
	*rounds = (struct rounds){ request->repeat, request->repeat, false };
	if (control->options->save || control->options->restore)
		restore_digest_inputs(history, files);
	if (control->options->restore && !restore(&schedule))
		return false;
	if (!control->stopped)
		entry_order_run_from(order, control->recording, rounds->left, &schedule.place,
				     replay, &schedule);
	progress_clear();
	if (schedule.failed)
		return false;
	rounds->left -= schedule.place.round;
	rounds->some_ended |= schedule.place.round != 0;
	if (!control->stopped)
		*rounds = (struct rounds){ 0 };
	control_warn_of_unused(control);
	return true;
}
