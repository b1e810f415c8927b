#include "recording/file.h"

#include <elf.h>

#include "recording/elf/sketch.h"
#include "recording/rules.h"

bool recording_parse(const char *name, const byte_array *bytes, struct recording *recording,
		     struct diag *diag)
{
	*recording = (struct recording){ 0 };
	if (!bytes->count)
		return diag_fail_rule(diag, status_rule(GR_E_TRUNCATED),
				      "the file is empty; make it again") ||
		       diag_at(diag, "byte 0") || diag_in_file(diag, name);
	if (elf_has_magic(bytes) ? elf_parse(name, bytes, recording, diag)
				 : xml_parse(name, bytes, recording, diag))
		return true;
	recording_free(recording);
	return false;
}

static size_t limit_for(const byte_array *start, const void *unused)
{
	(void)unused;
	return elf_has_magic(start) ? LIMIT_ELF_SIZE : xml_may_start(start) ? LIMIT_XML_SIZE : 0;
}

bool recording_open_file(const char *path, byte_array *bytes, struct diag *diag)
{
	return store_open_file(path, LIMIT_ELF_SIZE, limit_for, ELFMAG, bytes, diag);
}

bool recording_read(const char *path, struct recording *recording, struct diag *diag)
{
	byte_array bytes;

	*recording = (struct recording){ 0 };
	bool ok = recording_open_file(path, &bytes, diag) &&
		  recording_parse(file_display_name(path), &bytes, recording, diag);

	store_close_file(&bytes);
	return ok;
}

bool recording_write(const struct recording *recording, const char *path, struct diag *diag)
{
	struct sketch sketch;

	return ((recording_check(recording, diag) &&
		 sketch_make(recording, false, &sketch, diag)) ||
		diag_in_file(diag, path)) &&
	       sketch_write(&sketch, path, diag);
}
