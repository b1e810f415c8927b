/* Loads, stores, atomics, images and textures, for one thread. */
#ifndef MODEL_SHADER_BIFROST_MESSAGE_H
#define MODEL_SHADER_BIFROST_MESSAGE_H

#include "model/shader/bifrost/operation.h"

struct message {
	struct batch *batch;
	const struct site *site;
	uint64_t lane;
	uint32_t in[INPUT_COUNT]; /* the staging registers are replaced by the answer */
};

/* How a message's address uses a SHADDXL in its tuple. */
enum address_form {
	ADDRESS_PLAIN,    /* the sources are the low and high words */
	ADDRESS_CARRIED,  /* the same, and the carry is added to the high word */
	ADDRESS_WIDE_SUM, /* the sources are the high words of SHADDXL.i64's offset and base */
};

bool message_is_known(const struct site *site);
struct staging message_staging(const struct site *site);
enum address_form message_address_form(const struct site *site);

/* False on a fault. */
bool message_send(struct message *message);

#endif
