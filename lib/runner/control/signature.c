/* Trusts one key: first on the host, and then through libgr, as a device would. */
#include "runner/control/parts.h"

bool signature_check_first(struct control *control, const char *name, const byte_array *container,
			   struct diag *diag)
{
	const char *path = control->options->key;

	return !path || (public_key_read(path, &control->key, diag) &&
			 signature_check(name, container, &control->key, diag));
}

static int check_signature(void *context, const void *message, size_t size,
			   const uint8_t *signature)
{
	return !signature_matches(&control_of(context)->key, message, size, signature);
}

void signature_attach(const struct control *control, struct model_platform *platform)
{
	if (control->options->key)
		platform->callbacks.check_signature = check_signature;
}
