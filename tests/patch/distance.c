/* distance A B: prints the most ULPs by which two files of floats differ. */
#include <inttypes.h>

#include "base/bytes.h"
#include "base/file.h"
#include "cli/tool.h"

static int64_t rank_of(const uint8_t *bytes)
{
	int64_t bits = (int64_t)load_le(bytes, sizeof(float));

	return bits > INT32_MAX ? -(bits & INT32_MAX) : bits;
}

static bool distance(char **paths, struct diag *diag)
{
	byte_array a = { 0 }, b = { 0 };
	bool ok = file_read(paths[0], INT32_MAX, &a, diag) &&
		  file_read(paths[1], INT32_MAX, &b, diag) &&
		  (a.count == b.count || diag_fail(diag, "the files differ in size"));
	int64_t most = 0;

	for (size_t i = 0; ok && i + sizeof(float) <= a.count; i += sizeof(float))
		most = MAX(most, imaxabs(rank_of(a.items + i) - rank_of(b.items + i)));
	if (ok)
		printf("%" PRId64 "\n", most);
	ARRAY_FREE(a);
	ARRAY_FREE(b);
	return ok;
}

int main(int argc, char **argv)
{
	struct diag diag;

	if (argc == 3)
		return tool_finish(distance(argv + 1, &diag), &diag);
	diag_print("usage: distance A B");
	return EXIT_USAGE;
}
