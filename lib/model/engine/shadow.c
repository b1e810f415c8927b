#include "model/engine/shadow.h"

uint64_t shadow_no_bits[SHADOW_PAGE_WORDS];

struct shadow_page *shadow_find_page(struct shadow *shadow, uint64_t number)
{
	struct shadow_page *page = keymap_get(&shadow->pages, number, sizeof(*page));

	if (!page->sets[0]) {
		page->number = number;
		for (size_t set = 0; set < COUNT_OF(page->sets); set++)
			page->sets[set] = shadow_no_bits;
	}
	return shadow->recent[number % SHADOW_RECENT_PAGES] = page;
}

void shadow_make_room(struct shadow *shadow, struct shadow_page *page, enum shadow_set set)
{
	page->sets[set] = xcalloc(1, sizeof(shadow_no_bits));
	ARRAY_PUSH(shadow->holders[set], page);
}

void shadow_add(struct shadow *shadow, enum shadow_set set, uint64_t address, uint64_t size)
{
	SHADOW_FOR_EACH_PIECE(piece, done, shadow, address, size)
		shadow_add_bits(shadow, piece, set, piece.mask);
}

void shadow_remove(struct shadow *shadow, enum shadow_set set, uint64_t address, uint64_t size)
{
	SHADOW_FOR_EACH_PIECE(piece, done, shadow, address, size)
		shadow_remove_piece(piece, set);
}

void shadow_clear(struct shadow *shadow, enum shadow_set set)
{
	ARRAY_FOR_EACH(page, shadow->holders[set]) {
		free((*page)->sets[set]);
		(*page)->sets[set] = shadow_no_bits;
	}
	shadow->holders[set].count = 0;
}

bool shadow_unite(struct shadow *shadow, enum shadow_set to, enum shadow_set from,
		  enum shadow_set except)
{
	bool grew = false;

	ARRAY_FOR_EACH(page, shadow->holders[from]) {
		for (unsigned word = 0; word < SHADOW_PAGE_WORDS; word++) {
			uint64_t *const *sets = (*page)->sets;
			uint64_t bits = sets[from][word] & ~sets[except][word] & ~sets[to][word];

			grew |= bits != 0;
			shadow_add_bits(shadow,
					(struct shadow_piece){ .page = *page, .word = word }, to,
					bits);
		}
	}
	return grew;
}

static void list_word(const struct shadow_page *page, unsigned word, uint64_t bits,
		      gpu_spans *spans)
{
	while (bits) {
		uint64_t rest = bits & (bits + (bits & -bits)); /* without the lowest run of ones */
		struct gpu_span *last = spans->count ? &spans->items[spans->count - 1] : NULL;
		struct gpu_span run = { page->number * GPU_PAGE_SIZE + word * SHADOW_WORD_BYTES +
						(unsigned)__builtin_ctzll(bits),
					(unsigned)__builtin_popcountll(bits ^ rest) };

		if (last && last->address + last->size == run.address)
			last->size += run.size;
		else
			ARRAY_PUSH(*spans, run);
		bits = rest;
	}
}

void shadow_list_range(struct shadow *shadow, enum shadow_set set, uint64_t address, uint64_t size,
		       gpu_spans *spans)
{
	SHADOW_FOR_EACH_PIECE(piece, done, shadow, address, size)
		list_word(piece.page, piece.word, shadow_bits(piece, set), spans);
}

bool shadow_list(const struct shadow *shadow, enum shadow_set set, enum shadow_set also,
		 size_t most, gpu_spans *spans)
{
	ARRAY_FOR_EACH(page, shadow->holders[set]) {
		for (unsigned word = 0; word < SHADOW_PAGE_WORDS; word++)
			list_word(*page, word, (*page)->sets[set][word] & (*page)->sets[also][word],
				  spans);
		if (spans->count > most)
			return false;
	}
	return true;
}

void shadow_free(struct shadow *shadow)
{
	for (enum shadow_set set = 0; set < SHADOW_SETS; set++) {
		shadow_clear(shadow, set);
		ARRAY_FREE(shadow->holders[set]);
	}
	keymap_free(&shadow->pages);
}
