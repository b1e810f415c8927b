/* sign KEY CONTAINER: signs a file in place, without verifying it as grlink would. */
#include "base/file.h"
#include "base/output.h"
#include "cli/tool.h"
#include "recording/file.h"
#include "recording/sign/signature.h"

int main(int argc, char **argv)
{
	struct private_key key;
	byte_array bytes = { 0 };
	struct diag diag;

	if (argc != 3)
		return EXIT_USAGE;
	bool ok = private_key_read(argv[1], &key, &diag) &&
		  file_read(argv[2], RECORDING_MAX_FILE_SIZE, &bytes, &diag);

	if (ok)
		signature_add(&bytes, &key);
	ok = ok && file_write(argv[2], bytes.items, bytes.count, &diag);
	ARRAY_FREE(bytes);
	return tool_finish(ok, &diag);
}
