/* The small files that users write or save: manifests, policies and keys. */
#include <string.h>

#include "analysis/split.h"
#include "recording/manifest.h"
#include "recording/sequence.h"
#include "recording/sign/signature.h"
#include "tests/fuzz/fuzz.h"
#include "verify/policy.h"

enum {
	JOBS = 8
};

static bool splits_a_recording(const struct manifest *manifest)
{
	struct recording recording;
	struct diag diag;

	recording_start(&recording, manifest->sku ? manifest->sku : gpu_skus.items);
	struct entry *entry = recording_add_entry(&recording, INIT_ENTRY);

	entry_add(entry, (struct action){ .opcode = GR_OP_MAP,
					  .address = GR_PAGE_SIZE,
					  .size = GR_PAGE_SIZE });
	sequence_add_start(&recording, entry);
	entry = recording_add_entry(&recording, "infer");
	for (unsigned i = 0; i < JOBS; i++)
		sequence_add_job(&recording, entry,
				 sequence_job(&recording, (uint64_t[GPU_JOB_WORDS]){ GR_PAGE_SIZE },
					      DEFAULT_JOB_TIMEOUT_US));
	bool split = recording_split(&recording, manifest, &diag) &&
		     recording_check(&recording, &diag) && fuzz_use_recording(&recording);

	recording_free(&recording);
	return split;
}

static enum fuzz_depth run_manifest(const uint8_t *data, size_t size)
{
	char *path = fuzz_write("input.yaml", data, size);
	enum fuzz_depth depth = FUZZ_REFUSED;
	struct manifest manifest;
	struct policy policy;
	struct diag diag;

	if (policy_read(path, &policy, &diag))
		depth = FUZZ_USED;
	policy_free(&policy);
	if (manifest_read(path, &manifest, &diag)) {
		depth = splits_a_recording(&manifest) ? FUZZ_USED : FUZZ_READ;
		manifest_free(&manifest);
	}
	free(path);
	return depth;
}

const struct fuzz_target fuzz_manifest = { "manifest", run_manifest, fuzz_mutate_lines };

static enum fuzz_depth run_key(const uint8_t *data, size_t size)
{
	char *path = fuzz_write("input.pem", data, size);
	struct private_key private;
	struct public_key public;
	struct diag diag;
	bool is_private = private_key_read(path, &private, &diag);
	bool is_public = public_key_read(path, &public, &diag);
	char *text = xasprintf("%.*s", (int)size, size ? (const char *)data : "");

	fuzz_require(!is_private || !is_public || strcasestr(text, "PUBLIC"),
		     "a private key is not taken for a public one", NULL);
	free(text);
	free(path);
	return is_private || is_public ? FUZZ_USED : FUZZ_REFUSED;
}

const struct fuzz_target fuzz_key = { "key", run_key, fuzz_mutate_bytes };
