/* The library that grrec-capture preloads into a program. It decides nothing about the GPU. */
#ifndef PRELOAD_PRELOAD_H
#define PRELOAD_PRELOAD_H

/* Each function is replaced under both of its names, so the headers must not rename one. */
#undef _FILE_OFFSET_BITS
#undef _TIME_BITS
#undef _FORTIFY_SOURCE

#include <dlfcn.h>

#include "capture/wire/wire.h"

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

#endif
