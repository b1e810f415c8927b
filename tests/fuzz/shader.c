/*
 * Each shader architecture's decoder and disassembler. An input is a byte, and then code. The byte
 * holds the architecture's number, from 1, and above it the flags in the entry's low bits.
 */
#include "base/bytes.h"
#include "base/text.h"
#include "gpu/registry.h"
#include "tests/fuzz/fuzz.h"

enum {
	CODE_ADDRESS = 0x10000000
};

#define DECODER_OF(name) &name##_decoder,

static enum fuzz_depth run(const uint8_t *data, size_t size)
{
	static const struct gpu_decoder *const decoders[FUZZ_SHADERS] = { NULL,
									  GPU_SHADERS(DECODER_OF) };
	const struct gpu_decoder *decoder = size ? decoders[data[0] % FUZZ_SHADERS] : NULL;

	if (!decoder)
		return FUZZ_REFUSED;
	struct gpu_block code = { CODE_ADDRESS, data + 1, size - 1 };
	const struct gpu_memory memory = { gpu_block_read, &code };
	uint64_t entry = CODE_ADDRESS + data[0] / FUZZ_SHADERS;
	struct gpu_shader shader;
	struct diag diag;
	struct text_stream text;
	FILE *stream = text_stream_open(&text);
	bool measured = decoder->measure_shader(&memory, entry, &shader, &diag);
	bool printed = decoder->disassemble(&memory, entry, stream, &diag);

	free(text_stream_close(&text));
	fuzz_require(measured == printed, "both uses of the decoder agree", NULL);
	fuzz_require(!measured || range_within(shader.start - CODE_ADDRESS, shader.size, code.size),
		     "a shader that decodes lies in its memory", NULL);
	ARRAY_FREE(shader.constants);
	return measured ? FUZZ_USED : FUZZ_READ;
}

const struct fuzz_target fuzz_shader = { "shader", run, fuzz_mutate_sparse };
