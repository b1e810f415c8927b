/* forge XML CONTAINER: links without verifying, which makes a hostile file with a good checksum. */
#include "base/file.h"
#include "base/output.h"
#include "cli/tool.h"
#include "recording/file.h"
#include "recording/mappings.h"

int main(int argc, char **argv)
{
	struct recording recording = { 0 };
	byte_array bytes = { 0 };
	struct diag diag;

	if (argc != 3)
		return EXIT_USAGE;
	bool ok = recording_read(argv[1], &recording, &diag) &&
		  recording_make_container(&recording, &diag) &&
		  elf_encode(&recording, true, &bytes, &diag) &&
		  file_write(argv[2], bytes.items, bytes.count, &diag);

	ARRAY_FREE(bytes);
	recording_free(&recording);
	return tool_finish(ok, &diag);
}
