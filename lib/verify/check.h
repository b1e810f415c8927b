/* Puts one file through every rule. */
#ifndef VERIFY_CHECK_H
#define VERIFY_CHECK_H

#include "recording/sign/signature.h"
#include "verify/policy.h"

typedef ARRAY(struct public_key) key_array;

/* `verdict` starts with only its path and what it wants. With no keys, signatures are not looked
 * at. */
void check_file(const struct policy *policy, const key_array *keys, struct verdict *verdict);
/* The same, for a file that has been read. */
void check_bytes(const struct policy *policy, const key_array *keys, const byte_array *bytes,
		 struct verdict *verdict);

#endif
