/*
 * The program's standard streams. Each run reads the same, and the output of reruns is discarded.
 */
#ifndef CAPTURE_LIVE_STREAMS_H
#define CAPTURE_LIVE_STREAMS_H

#include "capture/live/session.h"

bool streams_open(struct session *session, const struct trace *trace, struct run *run,
		  struct diag *diag);
void streams_close(struct run *run);
/* Gives the last line that a rerun wrote on standard error, or NULL. The caller frees it. */
char *streams_last_error(const struct run *run);
bool streams_read(int descriptor, byte_array *contents);
bool path_is_stream(const char *path, int stream);

#endif
