/* Sets of GPU addresses that are quick to test and change: a bit for each byte, in sparse pages. */
#ifndef MODEL_ENGINE_SHADOW_H
#define MODEL_ENGINE_SHADOW_H

#include "base/bytes.h"
#include "base/keymap.h"
#include "gpu/chain.h"

enum shadow_set {
	SHADOW_DEPENDENT,
	/* For the observer's user. */
	SHADOW_ACCOUNTED,
	SHADOW_INHERITED,
	/* The rest last for one job. */
	SHADOW_READ,
	SHADOW_MAYBE_READ,
	SHADOW_FETCHED, /* as descriptors, uniforms or code */
	SHADOW_WRITTEN,
	SHADOW_MAYBE_WRITTEN,
	SHADOW_BY_EARLIER_GRID, /* written before the running grid began */
	SHADOW_BY_THIS_GROUP,
	SHADOW_SETS,
	SHADOW_NOTHING = SHADOW_SETS /* always empty */
};

enum {
	SHADOW_WORD_BYTES = 64,
	SHADOW_PAGE_WORDS = GPU_PAGE_SIZE / SHADOW_WORD_BYTES,
	SHADOW_RECENT_PAGES = 4096
};

struct shadow_page {
	uint64_t number;
	uint64_t *sets[SHADOW_SETS + 1]; /* shadow_no_bits until a set has needed room here */
};

/* A zeroed one is empty. */
struct shadow {
	struct keymap pages;
	struct shadow_page *recent[SHADOW_RECENT_PAGES];
	ARRAY(struct shadow_page *) holders[SHADOW_SETS];
};

/* Bytes whose bits share a word. */
struct shadow_piece {
	struct shadow_page *page;
	unsigned word, size;
	uint64_t mask;
};

extern uint64_t shadow_no_bits[SHADOW_PAGE_WORDS];

struct shadow_page *shadow_find_page(struct shadow *shadow, uint64_t number);
void shadow_make_room(struct shadow *shadow, struct shadow_page *page, enum shadow_set set);

static inline struct shadow_page *shadow_page(struct shadow *shadow, uint64_t number)
{
	struct shadow_page *page = shadow->recent[number % SHADOW_RECENT_PAGES];

	return __builtin_expect(page && page->number == number, 1)
		       ? page
		       : shadow_find_page(shadow, number);
}

/* The first piece of a range that is not empty. */
static inline struct shadow_piece shadow_piece(struct shadow *shadow, uint64_t address,
					       uint64_t size)
{
	struct shadow_page *page = shadow_page(shadow, address / GPU_PAGE_SIZE);
	uint64_t first = address % SHADOW_WORD_BYTES;

	size = MIN(size, SHADOW_WORD_BYTES - first);
	return (struct shadow_piece){ page, address % GPU_PAGE_SIZE / SHADOW_WORD_BYTES,
				      (unsigned)size,
				      UINT64_MAX >> (SHADOW_WORD_BYTES - size) << first };
}

#define SHADOW_FOR_EACH_PIECE(piece, done, shadow, address, bytes)                                 \
	for (uint64_t done = 0; (done) < (bytes);)                                                 \
		for (struct shadow_piece piece =                                                   \
			     shadow_piece(shadow, (address) + (done), (bytes) - (done));           \
		     (piece).page; (done) += (piece).size, (piece).page = NULL)

static inline uint64_t shadow_bits(struct shadow_piece piece, enum shadow_set set)
{
	return piece.page->sets[set][piece.word] & piece.mask;
}

/* Puts `bits` of a piece's word into a set. */
static inline void shadow_add_bits(struct shadow *shadow, struct shadow_piece piece,
				   enum shadow_set set, uint64_t bits)
{
	if (!(bits & ~piece.page->sets[set][piece.word]))
		return;
	if (piece.page->sets[set] == shadow_no_bits)
		shadow_make_room(shadow, piece.page, set);
	piece.page->sets[set][piece.word] |= bits;
}

static inline void shadow_remove_piece(struct shadow_piece piece, enum shadow_set set)
{
	if (shadow_bits(piece, set))
		piece.page->sets[set][piece.word] &= ~piece.mask;
}

void shadow_add(struct shadow *shadow, enum shadow_set set, uint64_t address, uint64_t size);
void shadow_remove(struct shadow *shadow, enum shadow_set set, uint64_t address, uint64_t size);
void shadow_clear(struct shadow *shadow, enum shadow_set set);
/* Adds to `to` the bytes of `from` that are not in `except`. Returns whether any was new. */
bool shadow_unite(struct shadow *shadow, enum shadow_set to, enum shadow_set from,
		  enum shadow_set except);
/* Appends the spans of a range that are in a set. */
void shadow_list_range(struct shadow *shadow, enum shadow_set set, uint64_t address, uint64_t size,
		       gpu_spans *spans);
/* The same, in no order, for the bytes that are in two sets. False if there are too many. */
bool shadow_list(const struct shadow *shadow, enum shadow_set set, enum shadow_set also,
		 size_t most, gpu_spans *spans);
void shadow_free(struct shadow *shadow);

#endif
