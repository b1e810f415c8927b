/*
 * Usage: carve RECORDING PREFIX
 * Makes small seeds of a real recording. For each shader, PREFIX-N.shader is an input for that
 * target, and PREFIX-N.gr is a container of one job that runs it, with no weights.
 */
#include "analysis/walk.h"
#include "base/file.h"
#include "base/output.h"
#include "cli/tool.h"
#include "recording/file.h"
#include "recording/mappings.h"
#include "recording/sequence.h"
#include "tests/fuzz/fuzz.h"

static bool write_shader(const struct walk *walk, const struct gpu_shader *shader, const char *path,
			 struct diag *diag)
{
	uint64_t flags = gpu_job_entry(walk->chain.jobs.items) % FUZZ_ENTRY_FLAGS;
	byte_array input = { 0 };

	ARRAY_PUSH(input, (uint8_t)(walk->recording->sku->shader + 1 + flags * FUZZ_SHADERS));
	snapshot_read(&walk->snapshot, shader->start, bytes_extend(&input, shader->size),
		      shader->size);
	bool ok = file_write(path, input.items, input.count, diag);

	ARRAY_FREE(input);
	return ok;
}

static bool write_job(const struct walk *walk, const struct gpu_shader *shader, const char *path,
		      struct diag *diag)
{
	struct ranges used = { 0 };
	struct recording seed;

	recording_start(&seed, walk->recording->sku);
	seed.mappings = regions_ever_mapped(walk->recording);
	sequence_add_start(&seed, recording_add_entry(&seed, INIT_ENTRY));
	struct entry *entry = recording_add_entry(&seed, "infer");
	struct action *upload = entry_add_upload(entry, 0);

	ranges_add(&used, shader->start, shader->size);
	ARRAY_FOR_EACH(pointer, walk->chain.pointers)
		ranges_add(&used, pointer->target, pointer->size);
	ranges_add(&used, walk->chain.jobs.items[0].stream, shader->stream_size);
	ranges_merge(&used);
	ARRAY_FOR_EACH(range, used.list)
		snapshot_to_upload(&walk->snapshot, range->start, range->end - range->start,
				   upload);
	entry_add(entry, walk->job);
	bool ok = recording_make_container(&seed, diag) && recording_write(&seed, path, diag);

	ranges_free(&used);
	recording_free(&seed);
	return ok;
}

static bool carve(const struct walk *walk, uint64_t address, const char *prefix, struct diag *diag)
{
	char *code = xasprintf("%s-%zu.shader", prefix, walk->job_number),
	     *container = xasprintf("%s-%zu.gr", prefix, walk->job_number);
	struct gpu_shader shader;
	bool ok = walk->recording->sku->decoder->measure_shader(&walk->memory, address, &shader,
								diag) &&
		  write_shader(walk, &shader, code, diag) &&
		  write_job(walk, &shader, container, diag);

	ARRAY_FREE(shader.constants);
	free(code);
	free(container);
	return ok;
}

int main(int argc, char **argv)
{
	struct diag diag = { .text = "usage: carve RECORDING PREFIX" };
	struct keymap seen = { 0 };
	struct recording recording;
	struct walk walk;
	bool ok = true;

	if (argc != 3 || !recording_read(argv[1], &recording, &diag))
		return tool_finish(false, &diag);
	for (walk_start(&walk, &recording); ok && walk_next(&walk);) {
		uint64_t shader = walk.chain.jobs.count ? gpu_job_entry(walk.chain.jobs.items) : 0;

		if (shader && !keymap_find(&seen, shader)) {
			keymap_get(&seen, shader, 0);
			ok = carve(&walk, shader, argv[2], &diag);
		}
	}
	walk_free(&walk);
	keymap_free(&seen);
	recording_free(&recording);
	return tool_finish(ok, &diag);
}
