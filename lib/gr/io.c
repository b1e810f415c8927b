/* Registers, interrupts and time. Each wait reads the clock first, so it looks once when late. */
#include "gr/internal.h"

/* Polls pause for an eighth of the time so far, which bounds both the overshoot and the reads. */
enum {
	PAUSE_SHIFT = 3,
	SPIN_NS = 20000
};

static uint64_t now(const struct gr *gr)
{
	return gr->platform.now_ns(gr->platform.context);
}

static uint32_t read_uncounted(const struct gr *gr, uint32_t reg)
{
	return gr->platform.read(gr->platform.context, GR_REGISTER_GROUP(reg),
				 GR_REGISTER_OFFSET(reg));
}

uint32_t gr_read_register(struct gr *gr, uint32_t reg)
{
	gr->statistics.register_accesses++;
	return read_uncounted(gr, reg);
}

void gr_write_register(struct gr *gr, uint32_t reg, uint32_t value)
{
	gr->statistics.register_accesses++;
	gr->gpu_touched = true;
	gr->platform.write(gr->platform.context, GR_REGISTER_GROUP(reg), GR_REGISTER_OFFSET(reg),
			   value);
}

enum gr_status gr_expect(struct gr *gr, uint32_t reg, uint32_t mask, uint32_t expected,
			 uint32_t actual)
{
	if (!((expected ^ actual) & mask))
		return GR_OK;
	gr->fault.reg = reg;
	gr->fault.mask = mask;
	return gr_fail_value(gr, GR_E_DIVERGED, expected, actual);
}

/* How long a wait may still block; 0 if it is over. */
static uint64_t time_left(struct gr *gr, uint64_t timeout_ns, uint64_t waited_ns)
{
	uint64_t left = timeout_ns - gr_min(waited_ns, timeout_ns);

	return gr->supervisor.limit_wait ? gr->supervisor.limit_wait(gr, left) : left;
}

static void pause_after(const struct gr *gr, uint64_t waited_ns, uint64_t left_ns)
{
	if (waited_ns > SPIN_NS && gr->platform.sleep_ns)
		gr->platform.sleep_ns(gr->platform.context,
				      gr_min(waited_ns >> PAUSE_SHIFT, left_ns));
}

enum gr_status gr_poll(struct gr *gr, uint32_t reg, uint32_t mask, uint32_t expected,
		       uint64_t timeout_ns)
{
	gr->statistics.register_accesses++;
	for (uint64_t start = now(gr);;) {
		uint64_t waited = now(gr) - start;
		uint32_t value = read_uncounted(gr, reg);

		if (!((value ^ expected) & mask))
			return GR_OK;
		uint64_t left = time_left(gr, timeout_ns, waited);

		if (!left) {
			gr_expect(gr, reg, mask, expected, value);
			return GR_E_TIMEOUT;
		}
		pause_after(gr, waited, left);
	}
}

enum gr_status gr_wait_interrupt(struct gr *gr, unsigned line, uint64_t timeout_ns)
{
	unsigned lines = 1U << line | gr->backend.fault_lines;
	uint64_t accesses = gr->statistics.register_accesses;

	for (uint64_t start = now(gr), waited = 0;; waited = now(gr) - start) {
		uint64_t left = time_left(gr, timeout_ns, waited);
		unsigned raised;

		if (gr->platform.wait_interrupt) {
			raised = gr->platform.wait_interrupt(gr->platform.context, lines, left);
		} else {
			pause_after(gr, waited, left);
			raised = gr->backend.raised_lines(gr);
			gr->statistics.register_accesses = accesses + 1;
		}
		if (raised & 1U << line)
			return GR_OK;
		/* The caller asks the backend what a fault line means. */
		if (raised & lines || !left)
			return gr_fail_value(gr, GR_E_TIMEOUT, timeout_ns, waited);
	}
}

void gr_delay(struct gr *gr, uint64_t duration_ns)
{
	gr->statistics.delay_ns += duration_ns;
	for (uint64_t start = now(gr), waited = 0; waited < duration_ns; waited = now(gr) - start)
		if (gr->platform.sleep_ns)
			gr->platform.sleep_ns(gr->platform.context, duration_ns - waited);
}
