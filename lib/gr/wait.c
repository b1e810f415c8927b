/* Waits that can be left and taken up again. */
#include "gr/internal.h"

/* A poll pauses for an eighth of the time so far, which bounds both the overshoot and the reads. */
enum {
	PAUSE_SHIFT = 3,
	SPIN_NS = 20000
};

void gr_wait_begin(struct gr *gr, struct gr_wait *wait, gr_look_function *look, uint64_t timeout_ns)
{
	wait->look = look;
	wait->start_ns = gr_now(gr);
	wait->timeout_ns = timeout_ns;
}

/* The clock is read first, so that a wait always looks once after its deadline. */
gr_result gr_wait_look(struct gr *gr, struct gr_wait *wait, uint64_t patience_ns)
{
	wait->waited_ns = gr_now(gr) - wait->start_ns;
	uint64_t left_ns = gr_wait_is_late(wait) ? 0 : wait->timeout_ns - wait->waited_ns;
	gr_result result = wait->look(gr, wait, gr_min(left_ns, patience_ns));

	if (result != GR_PENDING)
		wait->look = NULL;
	return result;
}

gr_result gr_wait_out(struct gr *gr, struct gr_wait *wait)
{
	gr_result result;

	do
		result = gr_wait_look(gr, wait, UINT64_MAX);
	while (result == GR_PENDING);
	return result;
}

static void sleep_for(const struct gr *gr, uint64_t duration_ns)
{
	if (duration_ns && gr->platform.sleep_ns)
		gr->platform.sleep_ns(gr->platform.context, duration_ns);
}

gr_result gr_look_at_clock(struct gr *gr, const struct gr_wait *wait, uint64_t patience_ns)
{
	sleep_for(gr, patience_ns);
	return gr_wait_is_late(wait) ? GR_OK : GR_PENDING;
}

void gr_wait_pause(const struct gr *gr, const struct gr_wait *wait, uint64_t patience_ns)
{
	if (wait->waited_ns > SPIN_NS)
		sleep_for(gr, gr_min(wait->waited_ns >> PAUSE_SHIFT, patience_ns));
}
