/* The readers of recordings: libgr's loader, and the tools' ELF and XML. */
#include <string.h>

#include "base/text.h"
#include "recording/elf/salvage.h"
#include "recording/file.h"
#include "recording/verify.h"
#include "replay/player.h"
#include "tests/fuzz/fuzz.h"
#include "verify/check.h"

enum {
	MEMORY_CAP = 16 << 20
};

static const struct gr_options capped = { .struct_size = sizeof(capped), .memory_cap = MEMORY_CAP };

static byte_array encode(const struct recording *recording)
{
	byte_array bytes;
	struct diag diag;

	fuzz_require_call(elf_encode(recording, true, &bytes, &diag),
			  "what was read can be written", &diag);
	return bytes;
}

static void require_same_when_read(const byte_array *written, const byte_array *expected)
{
	struct recording again;
	struct diag diag;

	fuzz_require_call(recording_parse("output", written, &again, &diag),
			  "what was written can be read", &diag);
	byte_array actual = encode(&again);

	fuzz_require(actual.count == expected->count &&
			     !memcmp(actual.items, expected->items, actual.count),
		     "a recording is the same when it is read back", NULL);
	ARRAY_FREE(actual);
	recording_free(&again);
}

/* Runs all of grverify's rules, and tells whether libgr's were met. */
static bool run_grverify(const byte_array *bytes)
{
	struct policy policy = { .caps = capped,
				 .max_jobs = UINT32_MAX,
				 .max_bytes_moved = UINT64_MAX };
	struct verdict verdict = { .path = "input" };

	check_bytes(&policy, &(key_array){ 0 }, bytes, &verdict);
	bool verifies = verdict.sku;

	verdict_free(&verdict);
	return verifies;
}

bool fuzz_use_recording(const struct recording *recording)
{
	byte_array elf = encode(recording);

	require_same_when_read(&elf, &elf);
	bool verifies = run_grverify(&elf);

	ARRAY_FREE(elf);
	return verifies;
}

static void require_same_through_xml(const struct recording *recording)
{
	byte_array elf = encode(recording);
	struct text_stream text;

	xml_write(recording, text_stream_open(&text));
	byte_array xml = { .items = (uint8_t *)text_stream_close(&text) };

	xml.count = text.size;
	require_same_when_read(&xml, &elf);
	ARRAY_FREE(elf);
	ARRAY_FREE(xml);
}

static void write_xml(const struct recording *recording)
{
	struct text_stream text;

	xml_write(recording, text_stream_open(&text));
	free(text_stream_close(&text));
}

/* Loads it, and runs what comes before the first job: uploads, through libgr's inflater. */
static bool loads(const byte_array *bytes)
{
	const struct player_options options = { .platform.model.host_threads = 1,
						.runtime = { .memory_cap = MEMORY_CAP,
							     .job_timeout_us = 1 } };
	struct gr_summary summary = { .struct_size = sizeof(summary) };
	struct player player;
	struct diag diag;
	bool loaded = player_open(&player, "input", fuzz_bytes(bytes->items, bytes->count),
				  &options, &diag);

	if (loaded)
		gr_get_summary(player.gr, &summary);
	for (uint32_t i = 0; i < summary.entries && i < 2; i++)
		player_replay(&player, i, &diag);
	player_close(&player);
	return loaded;
}

static enum fuzz_depth run_container(const uint8_t *data, size_t size)
{
	byte_array bytes = { xmemdup(data, size), size, size };
	enum fuzz_depth depth = FUZZ_REFUSED;
	struct recording recording;
	struct diag diag;

	fuzz_mend_checksum(&bytes);
	/* A device has no tool in front of libgr, so each backend sees every input. */
	for (size_t i = 0; gpu_interface_at(i); i++)
		gr_verify(interface_backend(gpu_interface_at(i)), bytes.items, size, &capped, NULL,
			  NULL);
	if (elf_has_magic(&bytes) && recording_parse("input", &bytes, &recording, &diag)) {
		depth = FUZZ_READ;
		fuzz_use_recording(&recording);
		write_xml(&recording);
		recording_free(&recording);
	} else if (elf_salvage(&bytes, &recording, &diag)) {
		recording_free(&recording);
	}
	if (loads(&bytes))
		depth = FUZZ_USED;
	ARRAY_FREE(bytes);
	return depth;
}

/* Half of the changes are to bytes, which is where a loader goes wrong. */
static size_t mutate_container(uint8_t *data, size_t size, size_t room, uint64_t seed)
{
	return (seed % 2 ? fuzz_mutate_sparse : fuzz_mutate_recording)(data, size, room, seed);
}

const struct fuzz_target fuzz_container = { "container", run_container, mutate_container };

static enum fuzz_depth run_xml(const uint8_t *data, size_t size)
{
	byte_array bytes = fuzz_bytes(data, size);
	enum fuzz_depth depth = FUZZ_REFUSED;
	struct recording recording;
	struct diag diag;

	if (recording_parse("input", &bytes, &recording, &diag)) {
		require_same_through_xml(&recording);
		depth = fuzz_use_recording(&recording) ? FUZZ_USED : FUZZ_READ;
		recording_free(&recording);
	}
	ARRAY_FREE(bytes);
	return depth;
}

const struct fuzz_target fuzz_xml = { "xml", run_xml, fuzz_mutate_lines };
