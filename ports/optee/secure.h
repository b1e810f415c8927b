/* The secure world's parts. */
#ifndef PORTS_OPTEE_SECURE_H
#define PORTS_OPTEE_SECURE_H

#include <stdbool.h>

#include "gr.h"

enum {
	PUBLIC_KEY_SIZE = 32
};

/* sub.mk makes it from CFG_GPUREPLAY_KEY. */
extern const uint8_t gpureplay_public_key[PUBLIC_KEY_SIZE];

/* Zeroed pages that only the secure world can reach, or NULL. Freeing wipes them. */
void *secure_pages_new(size_t size);
void secure_pages_free(void *pages);

bool secure_platform_fill(struct gr_platform *platform);

#endif
