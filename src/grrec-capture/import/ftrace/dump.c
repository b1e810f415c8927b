/* The files of GPU memory: an ELF core with a segment for each buffer, or one range's raw bytes. */
#include <gelf.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/bytes.h"
#include "base/file.h"
#include "base/limits.h"
#include "base/number.h"
#include "gpu/interface/v3d/v3d.h"
#include "src/grrec-capture/import/common.h"
#include "src/grrec-capture/import/ftrace/files.h"

static bool fail_truncated(const struct ftrace_dump *dump, uint64_t needed, struct diag *diag)
{
	return diag_fail(diag,
			 "byte %zu: the file ends here, but needs %" PRIu64
			 " bytes; it is truncated, so copy it again",
			 dump->file.count, needed);
}

/* The recorder leaves out a buffer's last pages if they are zeros. */
static bool add_segment(struct ftrace_dump *dump, const GElf_Phdr *segment, size_t index,
			struct diag *diag)
{
	if (segment->p_filesz > segment->p_memsz ||
	    !range_within(segment->p_vaddr, segment->p_memsz, UINT64_C(1) << V3D_ADDRESS_BITS))
		return diag_fail(diag,
				 "segment %zu: it has more bytes than its size, or lies past the "
				 "GPU's 4 GiB of addresses; copy the file again",
				 index);
	if (segment->p_filesz &&
	    !range_within(segment->p_offset, segment->p_filesz, dump->file.count))
		return fail_truncated(dump, segment->p_offset + segment->p_filesz, diag);
	if (segment->p_memsz)
		ARRAY_PUSH(dump->regions,
			   (struct ftrace_region){
				   segment->p_vaddr, segment->p_memsz,
				   segment->p_filesz ? dump->file.items + segment->p_offset : NULL,
				   segment->p_filesz });
	return true;
}

static bool read_segments(struct ftrace_dump *dump, Elf *elf, struct diag *diag)
{
	GElf_Ehdr header;
	GElf_Phdr segment;
	uint64_t total = 0;

	if (!elf || !gelf_getehdr(elf, &header))
		return diag_fail(
			diag, "byte 0: it does not start with a whole ELF header; copy it again");
	if (!range_within(header.e_phoff, (uint64_t)header.e_phnum * header.e_phentsize,
			  dump->file.count))
		return fail_truncated(
			dump, header.e_phoff + (uint64_t)header.e_phnum * header.e_phentsize, diag);
	for (int i = 0; i < header.e_phnum; i++) {
		if (!gelf_getphdr(elf, i, &segment))
			return diag_fail(diag, "segment %d: %s; copy the file again", i,
					 elf_errmsg(-1));
		if (segment.p_type != PT_LOAD)
			continue;
		if (!add_segment(dump, &segment, (size_t)i, diag))
			return false;
		total += segment.p_filesz;
		if (total > dump->file.count)
			return diag_fail(
				diag,
				"segment %d: it shares bytes with another; copy the file again", i);
	}
	return true;
}

static bool read_elf(struct ftrace_dump *dump, struct diag *diag)
{
	elf_version(EV_CURRENT);
	Elf *elf = elf_memory((char *)dump->file.items, dump->file.count);
	bool ok = read_segments(dump, elf, diag);

	elf_end(elf);
	return ok;
}

static bool read_raw(struct ftrace_dump *dump, const struct ftrace_event *event, struct diag *diag)
{
	if (dump->file.count < event->size)
		return fail_truncated(dump, event->size, diag);
	ARRAY_PUSH(dump->regions, (struct ftrace_region){ event->address, event->size,
							  dump->file.items, event->size });
	return true;
}

static char *dump_path(const struct ftrace *trace, const struct ftrace_event *event, bool raw)
{
	/* For a range of bytes too, the recorder names the file as if it had been given a page. */
	uint32_t named = (uint32_t)(event->kind == FTRACE_DUMP_BYTES ? event->address * GR_PAGE_SIZE
								     : event->address);
	char *name = raw ? xasprintf("mem_%s_0x%08" PRIx32 ".bin", event->tag, named)
			 : xasprintf("mem_%s.elf", event->tag);
	char *path = path_join(trace->folder, name);

	free(name);
	return path;
}

bool ftrace_dump_read(struct ftrace *trace, const struct ftrace_event *event,
		      struct ftrace_dump *dump, struct diag *diag)
{
	char *elf_path = dump_path(trace, event, false), *raw_path = dump_path(trace, event, true);
	bool raw =
		event->kind != FTRACE_DUMP && (!access(raw_path, F_OK) || access(elf_path, F_OK));

	*dump = (struct ftrace_dump){ .path = raw ? raw_path : elf_path };
	free(raw ? elf_path : raw_path);
	if (!file_read(dump->path, LIMIT_DUMP_SIZE, &dump->file, diag))
		return diag_fail(diag,
				 "%s; line %u of " FTRACE_LOG
				 " names this dump, which the recorder wrote to /tmp on the board, "
				 "so copy it here",
				 diag_message(diag).text, event->line);
	trace->dumped_bytes += dump->file.count;
	if (trace->dumped_bytes > LIMIT_INFLATED_SIZE)
		return diag_fail(diag,
				 "%s:%u: the dumps up to here are larger than the limit of %s; "
				 "record a shorter run",
				 trace->path, event->line,
				 number_format_size(LIMIT_INFLATED_SIZE).text);
	return (raw ? read_raw(dump, event, diag) : read_elf(dump, diag)) ||
	       diag_wrap(diag, "%s: ", dump->path);
}

void ftrace_dump_free(struct ftrace_dump *dump)
{
	free(dump->path);
	ARRAY_FREE(dump->file);
	ARRAY_FREE(dump->regions);
}
