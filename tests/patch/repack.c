/* repack FILE...: encodes again and counts every 32-bit clause of each recording's shaders. */
#include <inttypes.h>
#include <string.h>

#include "analysis/walk.h"
#include "cli/tool.h"
#include "gpu/shader/bifrost/pack.h"
#include "gpu/shader/bifrost/shader.h"
#include "recording/file.h"

struct counts {
	size_t clauses, identical, longer;
};

static bool repack_shader(const struct gpu_memory *memory, uint64_t entry, struct counts *counts,
			  struct diag *diag)
{
	struct mali_shader shader;
	bool ok = mali_shader_decode(memory, entry, &shader, diag);

	ARRAY_FOR_EACH(clause, shader.clauses) {
		struct mali_clause again = *clause;

		if (!ok || mali_clause_is_wide(clause))
			continue;
		ok = mali_clause_encode(&again) ||
		     diag_fail(diag, "the clause at 0x%" PRIx64 " cannot be encoded",
			       clause->address);
		counts->clauses++;
		counts->longer += again.size > clause->size;
		counts->identical += again.size == clause->size &&
				     !memcmp(again.bytes, clause->bytes, clause->size);
	}
	mali_shader_free(&shader);
	return ok;
}

static bool repack(const char *path, struct counts *counts, struct diag *diag)
{
	struct recording recording;
	struct keymap seen = { 0 };
	struct walk walk;
	bool ok = true;

	if (!recording_read(path, &recording, diag))
		return false;
	for (walk_start(&walk, &recording); ok && walk_next(&walk);) {
		ARRAY_FOR_EACH(job, walk.chain.jobs) {
			if (ok && job->shader && !keymap_find(&seen, job->shader))
				ok = repack_shader(&walk.memory, job->shader, counts, diag);
			keymap_get(&seen, job->shader, 1);
		}
	}
	walk_free(&walk);
	keymap_free(&seen);
	recording_free(&recording);
	return ok || diag_wrap(diag, "%s: ", path);
}

int main(int argc, char **argv)
{
	struct counts counts = { 0 };
	struct diag diag;
	bool ok = true;

	for (int i = 1; ok && i < argc; i++)
		ok = repack(argv[i], &counts, &diag);
	printf("%zu clauses, %zu identical, %zu longer\n", counts.clauses, counts.identical,
	       counts.longer);
	return tool_finish(ok, &diag);
}
