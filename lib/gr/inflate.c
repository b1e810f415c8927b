/* A zlib stream (RFC 1950 and 1951), decoded with no window and about 1.3 KB of stack. */
#include "gr/upload.h"

enum {
	LONGEST_CODE = 15,
	END_OF_BLOCK = 256,
	LITERAL_CODES = 288,
	DISTANCE_CODES = 32,
	LAST_LENGTH_CODE = 28,
	LAST_DISTANCE_CODE = 29,
	LONGEST_MATCH = 258,
	ZLIB_DEFLATE = 8,
};

enum block_type {
	BLOCK_STORED,
	BLOCK_FIXED,
	BLOCK_DYNAMIC
};
enum length_code {
	REPEAT_LAST = 16,
	FEW_ZEROS,
	MANY_ZEROS,
	LENGTH_CODES
};

struct bits {
	struct gr_reader *input;
	uint32_t held;
	unsigned count;
};

/* A canonical Huffman code: how many codes have each length, and the symbols in code order. */
struct code {
	uint16_t counts[LONGEST_CODE + 1];
	uint16_t *symbols;
};

static uint32_t take_byte(struct gr_reader *input)
{
	if (input->next < input->end)
		return *input->next++;
	input->failed = true;
	return 0;
}

static unsigned take(struct bits *bits, unsigned count)
{
	for (; bits->count < count; bits->count += 8)
		bits->held |= take_byte(bits->input) << bits->count;
	unsigned value = bits->held & ((1U << count) - 1);

	bits->held >>= count;
	bits->count -= count;
	return value;
}

static void build(struct code *code, const uint8_t *lengths, unsigned count)
{
	uint16_t next[LONGEST_CODE + 1];

	gr_zero(code->counts, sizeof(code->counts));
	for (unsigned i = 0; i < count; i++)
		code->counts[lengths[i]]++;
	next[1] = 0;
	for (unsigned length = 1; length < LONGEST_CODE; length++)
		next[length + 1] = (uint16_t)(next[length] + code->counts[length]);
	for (unsigned i = 0; i < count; i++)
		if (lengths[i])
			code->symbols[next[lengths[i]]++] = (uint16_t)i;
}

/* `rank` counts from the first code of the current length, so even a bad code stays in bounds. */
static unsigned decode(struct bits *bits, const struct code *code)
{
	unsigned rank = 0, shorter = 0, held = bits->held, left = bits->count;

	for (unsigned length = 1; length <= LONGEST_CODE; length++) {
		if (!left) {
			held = take_byte(bits->input);
			left = 8;
		}
		rank = rank << 1 | (held & 1);
		held >>= 1;
		left--;
		if (rank < code->counts[length]) {
			bits->held = held;
			bits->count = left;
			return code->symbols[shorter + rank];
		}
		rank -= code->counts[length];
		shorter += code->counts[length];
	}
	bits->input->failed = true;
	return 0;
}

/* Lengths and distances share one scheme: `group` codes for each number of extra bits. */
static unsigned take_ranged(struct bits *bits, unsigned symbol, unsigned group)
{
	if (symbol < 2 * group)
		return symbol;
	unsigned extra = symbol / group - 1;

	return ((group + symbol % group) << extra) + take(bits, extra);
}

static bool expand(struct bits *bits, const struct code *literals, const struct code *distances,
		   struct gr_sink *sink)
{
	for (;;) {
		unsigned symbol = decode(bits, literals);

		if (bits->input->failed || symbol == END_OF_BLOCK)
			return !bits->input->failed;
		if (symbol < END_OF_BLOCK) {
			if (sink->next == sink->end && !gr_sink_refill(sink))
				return false;
			*sink->next++ = (uint8_t)symbol;
			continue;
		}
		symbol -= END_OF_BLOCK + 1;
		if (symbol > LAST_LENGTH_CODE)
			return false;
		unsigned length = symbol == LAST_LENGTH_CODE ? LONGEST_MATCH
							     : 3 + take_ranged(bits, symbol, 4);

		symbol = decode(bits, distances);
		if (symbol > LAST_DISTANCE_CODE ||
		    !gr_sink_repeat(sink, 1 + take_ranged(bits, symbol, 2), length))
			return false;
	}
}

/* `scratch` holds the code in which the lengths themselves are written. */
static bool take_lengths(struct bits *bits, struct code *scratch, uint8_t *lengths, unsigned count)
{
	static const uint8_t order[LENGTH_CODES] = { 16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
						     11, 4,  12, 3, 13, 2, 14, 1, 15 };
	unsigned given = 4 + take(bits, 4);

	for (unsigned i = 0; i < LENGTH_CODES; i++)
		lengths[order[i]] = (uint8_t)(i < given ? take(bits, 3) : 0);
	build(scratch, lengths, LENGTH_CODES);
	for (unsigned i = 0; i < count;) {
		unsigned length = decode(bits, scratch), repeat = 1;

		if (length == REPEAT_LAST) {
			if (!i)
				return false;
			repeat = 3 + take(bits, 2);
			length = lengths[i - 1];
		} else if (length > REPEAT_LAST) {
			repeat = length == FEW_ZEROS ? 3 + take(bits, 3) : 11 + take(bits, 7);
			length = 0;
		}
		if (repeat > count - i)
			return false;
		while (repeat--)
			lengths[i++] = (uint8_t)length;
	}
	return true;
}

static uint8_t fixed_length(unsigned symbol)
{
	if (symbol >= LITERAL_CODES)
		return 5;
	return symbol < 144 || symbol >= 280 ? 8 : symbol < END_OF_BLOCK ? 9 : 7;
}

static bool inflate_coded(struct bits *bits, enum block_type type, struct gr_sink *sink)
{
	uint16_t literal_symbols[LITERAL_CODES], distance_symbols[DISTANCE_CODES];
	uint8_t lengths[LITERAL_CODES + DISTANCE_CODES];
	unsigned literal_count = LITERAL_CODES, distance_count = DISTANCE_CODES;
	struct code literals, distances;

	literals.symbols = literal_symbols;
	distances.symbols = distance_symbols;
	for (unsigned i = 0; i < GR_COUNT_OF(lengths); i++)
		lengths[i] = fixed_length(i);
	if (type == BLOCK_DYNAMIC) {
		literal_count = END_OF_BLOCK + 1 + take(bits, 5);
		distance_count = 1 + take(bits, 5);
		if (!take_lengths(bits, &distances, lengths, literal_count + distance_count))
			return false;
	}
	build(&literals, lengths, literal_count);
	build(&distances, lengths + literal_count, distance_count);
	return expand(bits, &literals, &distances, sink);
}

static bool inflate_stored(struct bits *bits, struct gr_sink *sink)
{
	struct gr_reader *input = bits->input;

	bits->held = bits->count = 0;
	unsigned size = take(bits, 16);

	if ((size ^ take(bits, 16)) != UINT16_MAX || size > (size_t)(input->end - input->next))
		return false;
	input->next += size;
	return gr_sink_write(sink, input->next - size, size);
}

/* The stream's own checksum is not read: the container's covers it. */
bool gr_inflate(struct gr_reader *input, struct gr_sink *sink)
{
	struct bits bits = { input, 0, 0 };
	bool last = false, ok = take(&bits, 4) == ZLIB_DEFLATE;

	take(&bits, 12);
	while (ok && !last) {
		last = take(&bits, 1);
		enum block_type type = (enum block_type)take(&bits, 2);

		ok = type == BLOCK_STORED
			     ? inflate_stored(&bits, sink)
			     : type <= BLOCK_DYNAMIC && inflate_coded(&bits, type, sink);
		ok = ok && !input->failed;
	}
	return ok;
}
