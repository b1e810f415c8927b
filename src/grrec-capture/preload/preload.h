/* The library that grrec-capture preloads into a program. It decides nothing about the GPU. */
#ifndef PRELOAD_PRELOAD_H
#define PRELOAD_PRELOAD_H

/* Each function is replaced under both of its names, so the headers must not rename one. */
#undef _FILE_OFFSET_BITS
#undef _TIME_BITS
#undef _FORTIFY_SOURCE

#include <dlfcn.h>

#include "wire.h"

#define EXPORT __attribute__((visibility("default")))

/* The function that this library's one hides. */
#define NEXT(name)                                                                                 \
	__extension__({                                                                            \
		static __typeof__(name) *_Atomic next;                                             \
		if (!next)                                                                         \
			next = (__typeof__(name) *)dlsym(RTLD_NEXT, #name);                        \
		(__typeof__(name) *)next;                                                          \
	})

/* NULL when the program is not being captured. */
const char *run_folder(void);

int node_open(int flags);
bool node_is_descriptor(int descriptor);

/* Returns `path`, or the place in `buffer` to use instead, given the flags of an open call. */
const char *overlay_redirect(int at, const char *path, int flags, char buffer[PATH_MAX]);
/* What the run makes by other calls, such as mkstemp and mkdir, is real, and its own to change. */
void overlay_note_made(int at, const char *path);
/* Comes before a hard link to the file, after which its folder no longer tells whose it is. */
void overlay_note_link(int at, const char *path);
/* These return false to leave the call to the system; otherwise its result is in `result`. */
bool overlay_remove(int at, const char *path, int *result);
bool overlay_rename(int from_at, const char *from, int to_at, const char *to, int *result);

#endif
