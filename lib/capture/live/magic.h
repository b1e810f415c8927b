/* Magic values are random, so that they can be found, and in a range that a network can digest. */
#ifndef CAPTURE_LIVE_MAGIC_H
#define CAPTURE_LIVE_MAGIC_H

#include "capture/live/session.h"

/* Fills in the input values that a trace lacks. No two seeds give the same values. */
void magic_fill(const struct session *session, struct trace *trace);
/* Fills `value` for one of a run's other calls, which `number` tells apart. */
void magic_fill_call(const struct session *session, const struct trace *trace, size_t tensor,
		     uint64_t number, byte_array *value);
/* Gives the range that an input's magic values are from. */
struct domain magic_range(const struct session *session, size_t tensor);
/* Tells whether `keeps_to_sample` would change the values. */
bool magic_exceeds_sample(const struct capture *capture);

#endif
