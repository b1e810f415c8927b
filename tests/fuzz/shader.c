/* Each family's shader decoder and disassembler. An input is a byte, which holds the family's
 * number and above it the flags in the entry's low bits, and then code. */
#include <string.h>

#include "cli/bytes.h"
#include "gpu/chain.h"
#include "tests/fuzz/fuzz.h"

enum {
	CODE_ADDRESS = 0x10000000
};

struct code {
	const uint8_t *bytes;
	size_t size;
};

static bool read_code(void *context, uint64_t address, void *bytes, size_t size)
{
	const struct code *code = context;

	if (!range_within(address - CODE_ADDRESS, size, code->size))
		return false;
	memcpy(bytes, code->bytes + (address - CODE_ADDRESS), size);
	return true;
}

static enum fuzz_depth run(const uint8_t *data, size_t size)
{
	const struct gpu_family *family =
		size ? gpu_family_by_number(data[0] % FUZZ_FAMILIES) : NULL;

	if (!family)
		return FUZZ_REFUSED;
	struct code code = { data + 1, size - 1 };
	const struct gpu_memory memory = { read_code, &code };
	uint64_t entry = CODE_ADDRESS + data[0] / FUZZ_FAMILIES;
	struct gpu_shader shader;
	struct diag diag;
	char *text;
	size_t text_size;
	FILE *stream = open_memstream(&text, &text_size);
	bool measured = family->decoder->measure_shader(&memory, entry, &shader, &diag);
	bool printed = family->decoder->disassemble(&memory, entry, stream, &diag);

	fclose(stream);
	fuzz_require(measured == printed, "both uses of the decoder agree", NULL);
	fuzz_require(!measured || range_within(shader.start - CODE_ADDRESS, shader.size, code.size),
		     "a shader that decodes lies in its memory", NULL);
	free(text);
	ARRAY_FREE(shader.constants);
	return measured ? FUZZ_USED : FUZZ_READ;
}

const struct fuzz_target fuzz_shader = { "shader", run, fuzz_mutate_sparse };
