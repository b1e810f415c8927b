/* The text that --diff compares. A line that starts in the first column names a part. */
#include <inttypes.h>
#include <sodium.h>
#include <zlib.h>

#include "analysis/walk.h"
#include "base/bytes.h"
#include "base/progress.h"
#include "dump/diff.h"
#include "recording/describe.h"

enum {
	BYTES_PER_LINE = 16,
	STEPS_PER_LINE = 16,  /* of the walk */
	LARGEST_LISTED = 4096 /* of a descriptor or a block of uniforms */
};

static void list_action(const struct report *report, const struct action *action)
{
	struct action anonymous = *action;
	uLong checksum = 0;

	anonymous.origin = 0;
	char *text = action_describe(report->recording, &anonymous);

	fprintf(report->stream, "  %s", text);
	ARRAY_FOR_EACH(extent, action->extents)
		checksum = crc32_z(
			crc32_z(checksum, (const Bytef *)&extent->address, sizeof(extent->address)),
			extent->bytes, extent->size);
	if (action->extents.count)
		fprintf(report->stream, ", crc %08lx", checksum);
	if (action->delay_ns)
		fprintf(report->stream, ", after %" PRIu64 " ns", action->delay_ns);
	fputc('\n', report->stream);
	free(text);
}

static void list_pointer(FILE *stream, struct walk *walk, const struct gpu_pointer *pointer)
{
	uint8_t line[BYTES_PER_LINE];
	bool is_listed = pointer->kind != GPU_TARGET_DATA && pointer->kind != GPU_TARGET_SHADER;

	fprintf(stream, "  %s at 0x%" PRIx64 "\n", pointer->name, pointer->target);
	for (uint64_t at = 0; is_listed && at < MIN(pointer->size, LARGEST_LISTED);
	     at += sizeof(line)) {
		size_t count = MIN(sizeof(line), pointer->size - at);

		snapshot_read(&walk->snapshot, pointer->target + at, line, count);
		fprintf(stream, "    +%04" PRIx64 " ", at);
		for (size_t i = 0; i < count; i += sizeof(uint32_t)) {
			char digits[2 * sizeof(uint32_t) + 1];

			fputc(' ', stream);
			fputs(sodium_bin2hex(digits, sizeof(digits), line + i,
					     MIN(sizeof(uint32_t), count - i)),
			      stream);
		}
		fputc('\n', stream);
		walk->steps += STEPS_PER_LINE;
	}
}

static bool list_jobs(const struct report *report, struct diag *diag)
{
	struct walk walk;

	report_begin_walk(report, "listing jobs");
	for (walk_start(&walk, report->recording); walk_next(&walk);) {
		if (!walk.job_length)
			continue;
		fprintf(report->stream, "\nJob %zu:\n", walk.job_number);
		ARRAY_FOR_EACH(pointer, walk.chain.pointers)
			if (walk.steps <= walk.most_steps)
				list_pointer(report->stream, &walk, pointer);
		if (!walk.decoded)
			fprintf(report->stream, "  cannot be decoded: %s\n", walk.problem.text);
	}
	progress_end();
	bool ok = walk_within_limit(&walk, diag);

	walk_free(&walk);
	return ok;
}

bool listing_write(const struct report *report, struct diag *diag)
{
	struct diag ignored;

	report_summary(report);
	report_ports(report);
	report_memory(report);
	ARRAY_FOR_EACH(entry, report->recording->entries) {
		fprintf(report->stream, "\nActions of %s:\n", entry->name);
		ARRAY_FOR_EACH(action, entry->actions)
			list_action(report, action);
	}
	if (!list_jobs(report, diag))
		return false;
	/* What does not decode is listed as far as it goes. */
	report_shaders(report, &ignored);
	return true;
}
