/* The replay that the tape records, and that the minimal program plays back. */
#ifndef TESTS_BENCH_REPLAY_ALL_H
#define TESTS_BENCH_REPLAY_ALL_H

#include <stdio.h>
#include <stdlib.h>

#include "gr.h"

static inline void require(enum gr_status status)
{
	if (status) {
		fprintf(stderr, "libgr: %s\n", gr_status_name(status));
		exit(1);
	}
}

/* Binds zeros to every port, then runs the first entry once and the others `runs` times. */
static inline struct gr *replay_all(gr_backend_function *backend,
				    const struct gr_platform *platform, const void *container,
				    size_t size, unsigned long runs, void *(*zeros)(size_t size))
{
	struct gr_port_info info = { .struct_size = sizeof(info) };
	struct gr *gr;

	require(gr_init(&gr, backend, platform, NULL));
	require(gr_load(gr, container, size));
	for (uint32_t port = 0; !gr_get_port(gr, port, &info); port++)
		require(info.role == GR_ROLE_OUTPUT
				? gr_bind_output(gr, port, zeros(info.size), info.size)
				: gr_bind_input(gr, port, zeros(info.size), info.size));
	require(gr_replay(gr, 0));
	while (runs--)
		for (uint32_t entry = 1; gr_entry_name(gr, entry); entry++)
			require(gr_replay(gr, entry));
	return gr;
}

#endif
