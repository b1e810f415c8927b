#include "verify/check.h"

#include <inttypes.h>

#include "analysis/walk.h"
#include "base/file.h"
#include "recording/file.h"
#include "recording/mappings.h"
#include "recording/verify.h"
#include "verify/faults.h"
#include "verify/lint.h"
#include "verify/times.h"

static bool check_size(const struct policy *policy, const char *name, const byte_array *bytes,
		       struct diag *diag)
{
	return !policy->max_file_size || bytes->count <= policy->max_file_size ||
	       diag_fail_rule(diag, &rule_file_size, "the file goes on past the policy's limit") ||
	       diag_at(diag, "byte %" PRIu64, policy->max_file_size) || diag_in_file(diag, name);
}

static bool check_signature(const key_array *keys, const char *name, const byte_array *bytes,
			    struct diag *diag)
{
	ARRAY_FOR_EACH(key, *keys)
		if (signature_check(name, bytes, key, diag))
			return true;
	return !keys->count;
}

/* If none fits, the message is about the first. */
static bool check_gpu(const struct policy *policy, const char *name,
		      const struct recording *recording, struct diag *diag)
{
	for (size_t i = policy->gpus.count; i--;)
		if (recording_fits_gpu(name, recording, policy->gpus.items[i], diag))
			return true;
	return !policy->gpus.count;
}

/*
 * A container's own bytes are verified, and only then inflated. An object or XML is verified as
 * `grlink -O0` would link it.
 */
static bool verify(const struct policy *policy, const char *name, const byte_array *bytes,
		   struct recording *recording, struct gr_summary *summary, struct diag *diag)
{
	struct gr_options caps = policy->caps;
	bool is_elf = elf_has_magic(bytes);

	caps.struct_size = sizeof(caps);
	if (!(is_elf ? elf_outline : recording_parse)(name, bytes, recording, diag) ||
	    !check_gpu(policy, name, recording, diag))
		return false;
	bool is_container = is_elf && recording->kind == GR_KIND_CONTAINER;

	if (!is_container && policy->containers_only)
		return diag_fail_rule(diag, &rule_file_kind,
				      "the policy takes containers only; link it with grlink") ||
		       diag_at(diag, "header") || diag_in_file(diag, name);
	if (is_container && !container_verify(name, recording, bytes, &caps, summary, diag))
		return false;
	if (is_elf) {
		recording_free(recording);
		if (!recording_parse(name, bytes, recording, diag))
			return false;
	}
	return is_container ||
	       ((recording_make_container(recording, diag) || diag_in_file(diag, name)) &&
		recording_verify(name, recording, &caps, summary, diag));
}

void check_bytes(const struct policy *policy, const key_array *keys, const byte_array *bytes,
		 struct verdict *verdict)
{
	const char *name = file_display_name(verdict->path);
	struct recording recording = { 0 };
	struct diag diag;

	verdict->summary.struct_size = sizeof(verdict->summary);
	/* The signature comes before any parser, so that only trusted bytes reach one. */
	if (check_size(policy, name, bytes, &diag) && check_signature(keys, name, bytes, &diag) &&
	    verify(policy, name, bytes, &recording, &verdict->summary, &diag) &&
	    recording_check_work(name, &recording, &diag)) {
		verdict->sku = recording.sku;
		verdict->signature_checked = keys->count;
		policy_check(policy, &recording, verdict);
		lint_check(policy, &recording, verdict);
		times_check(policy, &recording, verdict);
		if (verdict->wants_footprints && !verdict_failure(verdict))
			faults_check(&recording, verdict);
	} else {
		verdict_add(verdict, &diag);
	}
	recording_free(&recording);
}

void check_file(const struct policy *policy, const key_array *keys, struct verdict *verdict)
{
	byte_array bytes;
	struct diag diag;

	if (recording_open_file(verdict->path, &bytes, &diag))
		check_bytes(policy, keys, &bytes, verdict);
	else
		verdict_add(verdict, &diag);
	store_close_file(&bytes);
	if (!stores_check_files(&diag))
		verdict_add(verdict, &diag);
}
