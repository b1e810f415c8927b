#include "recording/sign/signature.h"

#include <elf.h>
#include <sodium.h>
#include <zlib.h>

#include "base/bytes.h"
#include "recording/file.h"
#include "recording/rules.h"

#define CRC32_POLYNOMIAL 0xedb88320U

static uint32_t stated_checksum(const byte_array *container)
{
	uint64_t table =
		load_le(container->items + offsetof(Elf64_Ehdr, e_shoff), sizeof(Elf64_Off));
	const uint8_t *section =
		container->items + table + (1 + GR_SECTION_HEADER) * sizeof(Elf64_Shdr);
	uint64_t header = load_le(section + offsetof(Elf64_Shdr, sh_offset), sizeof(Elf64_Off));

	return (uint32_t)load_le(container->items + header + GR_HEADER_CHECKSUM * sizeof(uint32_t),
				 sizeof(uint32_t));
}

/* The word that takes a CRC-32 from `reached` to `wanted`, found by running the CRC backwards. */
static uint32_t balancing_word(uint32_t reached, uint32_t wanted)
{
	uint32_t state = ~wanted;

	for (unsigned bit = 0; bit < 32; bit++)
		state = state >> 31 ? (state ^ CRC32_POLYNOMIAL) << 1 | 1 : state << 1;
	return state ^ ~reached;
}

/*
 * The signature covers the checksum, so the checksum cannot be changed to cover the signature.
 * Balancing it also lets a reader that knows nothing of signatures load the file.
 */
void signature_add(byte_array *container, const struct private_key *key)
{
	uint8_t public[crypto_sign_PUBLICKEYBYTES], secret[crypto_sign_SECRETKEYBYTES];
	uint8_t signature[crypto_sign_BYTES];
	uint32_t checksum = stated_checksum(container);
	size_t unsigned_size = container->count;

	bytes_append(container, GR_SIGNATURE_TAG, sizeof(GR_SIGNATURE_TAG) - 1);
	crypto_sign_seed_keypair(public, secret, key->seed);
	crypto_sign_detached(signature, NULL, container->items, container->count, secret);
	sodium_memzero(secret, sizeof(secret));
	bytes_append(container, signature, sizeof(signature));
	uLong reached = crc32_z(checksum, container->items + unsigned_size,
				container->count - unsigned_size);

	store_le(bytes_extend(container, sizeof(checksum)), sizeof(checksum),
		 balancing_word((uint32_t)reached, checksum));
}

bool signature_matches(const struct public_key *key, const void *message, size_t size,
		       const uint8_t *signature)
{
	return !crypto_sign_verify_detached(signature, message, size, key->bytes);
}

bool signature_check(const char *name, const byte_array *container, const struct public_key *key,
		     struct diag *diag)
{
	if (!elf_is_signed(container))
		return diag_fail_rule(diag, status_rule(GR_E_SIGNATURE),
				      "the file ends with no signature; make a signed container "
				      "with grlink --sign") ||
		       diag_at(diag, "byte %zu", container->count) || diag_in_file(diag, name);
	size_t size = container->count - GR_UNSIGNED_TAIL_SIZE;

	return signature_matches(key, container->items, size, container->items + size) ||
	       diag_fail_rule(diag, status_rule(GR_E_SIGNATURE),
			      "the signature does not match %s; the file was changed, or signed "
			      "with another key",
			      key->name) ||
	       diag_at(diag, "byte %zu", size) || diag_in_file(diag, name);
}
