/* Ed25519 signatures on containers, with keys in the PEM form that OpenSSL writes. */
#ifndef RECORDING_SIGN_SIGNATURE_H
#define RECORDING_SIGN_SIGNATURE_H

#include "base/alloc.h"
#include "base/diag.h"

enum {
	KEY_SIZE = 32
};

struct public_key {
	const char *name; /* of its file */
	uint8_t bytes[KEY_SIZE];
};

struct private_key {
	uint8_t seed[KEY_SIZE];
};

bool public_key_read(const char *path, struct public_key *key, struct diag *diag);
bool private_key_read(const char *path, struct private_key *key, struct diag *diag);
void private_key_forget(struct private_key *key);

/* `container` is whole and unsigned. */
void signature_add(byte_array *container, const struct private_key *key);
/* As gr_platform's check_signature, but true if it is good. */
bool signature_matches(const struct public_key *key, const void *message, size_t size,
		       const uint8_t *signature);
/* Failures start with `name` and end with the rule's. */
bool signature_check(const char *name, const byte_array *container, const struct public_key *key,
		     struct diag *diag);

#endif
