/* Usage: qpuas SOURCE OUTPUT. assembler.h describes the notation. */
#include "cli/file.h"
#include "tests/qpu/assembler.h"

enum {
	SOURCE_LIMIT = 1 << 24
};

int main(int argc, char **argv)
{
	byte_array source = { 0 }, code = { 0 };
	struct diag diag;
	bool ok;

	if (argc != 3) {
		diag_print("usage: qpuas SOURCE OUTPUT");
		return 2;
	}
	ok = file_read(argv[1], SOURCE_LIMIT, &source, &diag) &&
	     (qpu_assemble((const char *)source.items, &code, &diag) ||
	      diag_wrap(&diag, "%s: ", file_display_name(argv[1]))) &&
	     file_write(argv[2], code.items, code.count, &diag);
	if (!ok)
		diag_print("%s", diag.text);
	ARRAY_FREE(source);
	ARRAY_FREE(code);
	return !ok;
}
