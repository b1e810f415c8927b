#include "recording/elf/sketch.h"

#include <string.h>

#include "base/output.h"
#include "base/progress.h"
#include "recording/elf/sections.h"

void sketch_free(struct sketch *sketch)
{
	ARRAY_FREE(sketch->bytes);
	extents_free(&sketch->gaps);
}

bool sketch_outline(const char *name, const struct sketch *sketch, struct recording *recording,
		    struct diag *diag)
{
	struct section_view views[SECTION_COUNT] = { 0 };

	*recording = (struct recording){ 0 };
	return (elf_find_sections(&sketch->bytes, views, diag) &&
		sections_decode_header(views, recording, diag) &&
		sections_decode(views, true, recording, diag)) ||
	       diag_in_file(diag, name);
}

/* Gives the file's bytes from an offset on, as far as they lie together and are few enough. */
static struct extent piece_at(const struct sketch *sketch, size_t offset, size_t end)
{
	const struct extent *gaps = sketch->gaps.items;
	size_t low = 0, high = sketch->gaps.count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (gaps[middle].address + gaps[middle].size <= offset)
			low = middle + 1;
		else
			high = middle;
	}
	end = MIN(end, offset + FILE_PIECE);
	if (low < sketch->gaps.count && gaps[low].address <= offset)
		return extent_part(&gaps[low], offset,
				   MIN(end, gaps[low].address + gaps[low].size) - offset);
	if (low < sketch->gaps.count)
		end = MIN(end, gaps[low].address);
	return (struct extent){ offset, end - offset, sketch->bytes.items + offset, NULL };
}

#define FOR_EACH_PIECE(piece, sketch, start, end)                                                  \
	for (struct extent piece = piece_at(sketch, start, end); (piece).size;                     \
	     stores_note_read((piece).size),                                                       \
			   (piece) = piece_at(sketch, (piece).address + (piece).size, end))

void sketch_read(const struct sketch *sketch, size_t offset, uint8_t *target, size_t size)
{
	FOR_EACH_PIECE(piece, sketch, offset, offset + size)
		memcpy(target + (piece.address - offset), piece.bytes, piece.size);
}

static void set_checksum(struct sketch *sketch)
{
	uint32_t crc = 0;

	FOR_EACH_PIECE(piece, sketch, 0, sketch->bytes.count)
		crc = elf_continue_checksum(crc, piece.bytes, piece.size);
	store_le(sketch->bytes.items + sketch->header_offset + CHECKSUM_OFFSET, sizeof(crc), crc);
}

byte_array sketch_finish(struct sketch *sketch)
{
	byte_array file = sketch->bytes;

	set_checksum(sketch);
	ARRAY_FOR_EACH(gap, sketch->gaps)
		sketch_read(sketch, gap->address, file.items + gap->address, gap->size);
	sketch->bytes = (byte_array){ 0 };
	sketch_free(sketch);
	return file;
}

bool sketch_write(struct sketch *sketch, const char *path, struct diag *diag)
{
	struct output output;
	bool ok = output_open(&output, path, diag);

	if (ok) {
		set_checksum(sketch);
		output_begin_progress(output.stream, "writing", sketch->bytes.count);
		FOR_EACH_PIECE(piece, sketch, 0, sketch->bytes.count)
			output_write(&output, piece.bytes, piece.size);
		progress_end();
		ok = output_commit(&output, diag);
	}
	sketch_free(sketch);
	return ok;
}

uint32_t sketch_checksum(void *context, uint32_t crc, const void *bytes, size_t size)
{
	(void)context, (void)bytes, (void)size;
	return crc;
}
