/* Ed25519 keys as PEM: PKCS #8 and SubjectPublicKeyInfo, in the forms that RFC 8410 fixes. */
#include <sodium.h>
#include <string.h>

#include "base/file.h"
#include "base/limits.h"
#include "base/text.h"
#include "recording/sign/signature.h"

#define BEGIN "-----BEGIN "
#define DER_ED25519 "\x30\x05\x06\x03\x2b\x65\x70"

enum {
	LARGEST_DER = 256,
	DER_SEQUENCE = 0x30
};

struct key_form {
	const char *label, *advice;
	/* What lies between the sequence's length and the key, from `skip` bytes on. */
	const char *prefix;
	size_t skip, prefix_size;
};

/* The bytes skipped in a private key hold its version, which only says what may follow the key. */
static const struct key_form private_form = {
	"PRIVATE KEY", "make one with: openssl genpkey -algorithm ed25519 -out key.pem",
	DER_ED25519 "\x04\x22\x04\x20", 3, 11
};
static const struct key_form public_form = {
	"PUBLIC KEY", "get it from an Ed25519 key with: openssl pkey -in key.pem -pubout",
	DER_ED25519 "\x03\x21\x00", 0, 10
};

static bool unwrap(const struct key_form *form, const uint8_t *der, size_t size, uint8_t *key)
{
	size_t prefix_start = 2 + form->skip, key_start = prefix_start + form->prefix_size;

	if (size < key_start + KEY_SIZE || der[0] != DER_SEQUENCE || der[1] != size - 2 ||
	    memcmp(der + prefix_start, form->prefix, form->prefix_size) != 0)
		return false;
	memcpy(key, der + key_start, KEY_SIZE);
	return true;
}

static bool decode(const struct key_form *form, const char *body, uint8_t *key, struct diag *diag)
{
	const char *end = strstr(body, "-----END ");
	uint8_t der[LARGEST_DER];
	size_t size;

	if (!end)
		return diag_fail(diag, "the key has no END line, so it is cut short");
	bool ok = !sodium_base642bin(der, sizeof(der), body, (size_t)(end - body), " \t\r\n", &size,
				     NULL, sodium_base64_VARIANT_ORIGINAL) &&
		  unwrap(form, der, size, key);

	sodium_memzero(der, sizeof(der));
	return ok || diag_fail(diag, "the key is damaged, or is not an Ed25519 key");
}

static bool parse(const struct key_form *form, const char *text, uint8_t *key, size_t *line,
		  struct diag *diag)
{
	char *opening = xasprintf(BEGIN "%s-----", form->label);
	const char *found = strcasestr(text, opening), *other = strcasestr(text, BEGIN);
	size_t opening_size = strlen(opening);

	free(opening);
	*line = 1 + text_count_lines(text, other ? (size_t)((found ? found : other) - text) : 0);
	if (found)
		return decode(form, found + opening_size, key, diag);
	if (!other)
		return diag_fail(diag, "there is no PEM key here");
	other += strlen(BEGIN);
	return diag_fail(diag, "it holds '%.*s', where a plain '%s' is needed",
			 (int)strcspn(other, "-\r\n"), other, form->label);
}

static bool read_key(const struct key_form *form, const char *path, uint8_t *key, struct diag *diag)
{
	byte_array text;
	size_t line;

	if (sodium_init() < 0)
		return diag_fail(diag, "libsodium could not start");
	if (!file_read(path, LIMIT_KEY_SIZE, &text, diag))
		return false;
	bool ok = parse(form, (const char *)text.items, key, &line, diag) ||
		  diag_add(diag, "; %s", form->advice) ||
		  diag_on_line(diag, file_display_name(path), line);

	sodium_memzero(text.items, text.count);
	ARRAY_FREE(text);
	return ok;
}

bool public_key_read(const char *path, struct public_key *key, struct diag *diag)
{
	key->name = file_display_name(path);
	return read_key(&public_form, path, key->bytes, diag);
}

bool private_key_read(const char *path, struct private_key *key, struct diag *diag)
{
	return read_key(&private_form, path, key->seed, diag);
}

void private_key_forget(struct private_key *key)
{
	sodium_memzero(key, sizeof(*key));
}
