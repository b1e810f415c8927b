/* The TMU's queues, and a quick way for its commonest loads and stores. See kernels_vector.h. */
#ifndef MODEL_SHADER_QPU_KERNELS_TMU_H
#define MODEL_SHADER_QPU_KERNELS_TMU_H

#include <string.h>
#if defined(VECTOR_AVX2) || defined(VECTOR_AVX512)
#include <immintrin.h>
#endif

#include "model/engine/vector.h"
#include "model/shader/qpu/kernels.h"
#include "model/shader/qpu/tmu.h"

#define KERNEL(name)                                                                               \
	static VECTOR_TARGET const struct qpu_step *name(struct qpu_thread *thread,                \
							 const struct qpu_step *step)
#define ROW(field) ((words *)qpu_row_at(thread, step->field))
#define FIXED_ROW(number) ((words *)&thread->rows[number])
#define EACH_VECTOR(i) _Pragma("GCC unroll 4") for (unsigned i = 0; (i) < ROW_VECTORS; (i)++)

enum {
	ROW_VECTORS = QPU_LANES / VECTOR_LANES,
	TURNS_AHEAD = 2,
	FEW_PAGES = 4,
	FIRST_OF_QUADS = 0x1111 /* as bits for lanes */
};

typedef uint32_t quad __attribute__((vector_size(4 * QPU_WORD), may_alias, aligned(1)));
typedef uint32_t unaligned_words __attribute__((vector_size(VECTOR_BYTES), may_alias, aligned(1)));

/* Each works within groups of four lanes, as the host's own shuffles do. */
#if VECTOR_BYTES == 64
#define JOIN_QUADS(quad_of)                                                                        \
	(words) _mm512_inserti32x4(                                                                \
		_mm512_inserti32x4(_mm512_inserti32x4(_mm512_castsi128_si512((__m128i)quad_of(0)), \
						      (__m128i)quad_of(1), 1),                     \
				   (__m128i)quad_of(2), 2),                                        \
		(__m128i)quad_of(3), 3)
#define ZIP_LOW(a, b) ((words)_mm512_unpacklo_epi32((__m512i)(a), (__m512i)(b)))
#define ZIP_HIGH(a, b) ((words)_mm512_unpackhi_epi32((__m512i)(a), (__m512i)(b)))

HELPER bool is_zero(words value)
{
	return !_mm512_test_epi32_mask((__m512i)value, (__m512i)value);
}

HELPER uint32_t bits_of(words truths)
{
	return _mm512_movepi32_mask((__m512i)truths);
}
#elif VECTOR_BYTES == 32
#define JOIN_QUADS(quad_of) __builtin_shufflevector(quad_of(0), quad_of(1), 0, 1, 2, 3, 4, 5, 6, 7)
#define ZIP_LOW(a, b) __builtin_shufflevector(a, b, 0, 8, 1, 9, 4, 12, 5, 13)
#define ZIP_HIGH(a, b) __builtin_shufflevector(a, b, 2, 10, 3, 11, 6, 14, 7, 15)

HELPER bool is_zero(words value)
{
	return _mm256_testz_si256((__m256i)value, (__m256i)value);
}

HELPER uint32_t bits_of(words truths)
{
	return (uint32_t)_mm256_movemask_ps((__m256)truths);
}
#else
#define JOIN_QUADS(quad_of) quad_of(0)
#define ZIP_LOW(a, b) __builtin_shufflevector(a, b, 0, 4, 1, 5)
#define ZIP_HIGH(a, b) __builtin_shufflevector(a, b, 2, 6, 3, 7)

HELPER bool is_zero(words value)
{
	return !or_across(value);
}

HELPER uint32_t bits_of(words truths)
{
	return or_across(truths & (words){ 1, 2, 4, 8 });
}
#endif

HELPER uint32_t word_at(const uint8_t *from)
{
	uint32_t word;

	memcpy(&word, from, sizeof(word));
	return word;
}

HELPER quad four_words(uint8_t *const *from)
{
	return (quad){ word_at(from[0]), word_at(from[1]), word_at(from[2]), word_at(from[3]) };
}

HELPER words words_at(uint8_t *const *from)
{
#define WORDS_OF(group) four_words(from + (group)*QPU_QUAD)
	return JOIN_QUADS(WORDS_OF);
}

/* Reads two words or four. */
HELPER quad quad_at(const uint8_t *from, uint32_t size)
{
	typedef uint64_t halves __attribute__((vector_size(sizeof(quad))));
	uint64_t low;

	memcpy(&low, from, sizeof(low));
	return size == sizeof(quad) ? *(const quad *)from : (quad)(halves){ low };
}

/* Gives each group of four lanes what is at its first one's place. */
HELPER words quads_at(uint8_t *const *from, uint32_t size)
{
#define QUAD_OF(group) quad_at(from[(group)*QPU_QUAD], size)
	return JOIN_QUADS(QUAD_OF);
}

HELPER void copy_row(void *to, const void *from)
{
	EACH_VECTOR(i)
		((words *)to)[i] = ((const words *)from)[i];
}

KERNEL(take_result)
{
	if (thread->tmu.results_taken == thread->tmu.results_put)
		return qpu_tmu_has_no_result(thread, step);
	copy_row(ROW(out), &thread->results[thread->tmu.results_taken++ % QPU_RESULT_QUEUE]);
	return qpu_next(thread, step);
}

KERNEL(give_data)
{
	if (thread->tmu.data_count == TMU_MOST_DATA)
		return qpu_tmu_has_too_much_data(thread, step);
	copy_row(&thread->data[thread->tmu.data_count++], ROW(a));
	return qpu_next(thread, step);
}

/* What a lookup's lanes ask for. A lane that is off counts as fitting every pattern. */
struct request {
	words on[ROW_VECTORS], distances[ROW_VECTORS]; /* The distances are from `first`. */
	const uint32_t *addresses;
	uint32_t first; /* This is the address in the first lane that is on. */
	uint32_t size, lanes, instruction;
};

HELPER words lanes_on(struct qpu_thread *thread, const struct qpu_step *step, unsigned vector)
{
	return (ROW(c)[vector] ^ step->value) & FIXED_ROW(ROW_DISPATCHED)[vector];
}

HELPER uint32_t lane_bits(struct qpu_thread *thread, const struct qpu_step *step)
{
	uint32_t bits = 0;

	EACH_VECTOR(i)
		bits |= bits_of(lanes_on(thread, step, i)) << i * VECTOR_LANES;
	return bits;
}

HELPER struct request request_of(struct qpu_thread *thread, const struct qpu_step *step,
				 uint32_t lanes, uint32_t size)
{
	const uint32_t *addresses = qpu_row_at(thread, step->a)->lanes;
	struct request request = { .addresses = addresses,
				   .size = size,
				   .lanes = lanes,
				   .instruction = step->instruction };

	request.first = addresses[lanes & 1 || !lanes ? 0 : __builtin_ctz(lanes)];
	EACH_VECTOR(i) {
		request.on[i] = lanes_on(thread, step, i);
		request.distances[i] = (ROW(a)[i] - request.first) & request.on[i];
	}
	return request;
}

/* Whether no lane's distance, once `offset` is added, has any of these bits. */
HELPER bool all_lack(const struct request *request, uint32_t offset, uint32_t bits)
{
	words all = splat(0);

	EACH_VECTOR(i)
		all |= request->distances[i] + offset;
	return is_zero(all & bits);
}

HELPER bool is_in_order(struct qpu_thread *thread, const struct request *request)
{
	words strays = splat(0);

	EACH_VECTOR(i)
		strays |= request->distances[i] ^
			  (FIXED_ROW(ROW_LANE_INDEX)[i] * request->size & request->on[i]);
	return is_zero(strays);
}

/* Returns the bytes from the first lane's on, if they are in a page that was translated before. */
HELPER uint8_t *first_bytes(struct qpu_thread *thread, const struct request *request,
			    unsigned lanes, enum guest_access access)
{
	return guest_cached(&thread->memory->guest, request->first, lanes * request->size, access);
}

HELPER void count_request(struct qpu_thread *thread, const struct request *request)
{
	qpu_tmu_count(thread, (unsigned)__builtin_popcount(request->lanes), request->size);
}

/* A lane that is off gets `nowhere`. False unless every other's bytes allow the access. */
HELPER bool find_bytes(struct qpu_thread *thread, const struct request *request,
		       enum guest_access access, uint8_t *nowhere, uint8_t **places)
{
	struct guest_memory *guest = &thread->memory->guest;

#pragma GCC unroll 16
	for (unsigned lane = 0; lane < QPU_LANES; lane++) {
		places[lane] = request->lanes >> lane & 1
				       ? guest_cached(guest, request->addresses[lane], 1, access)
				       : nowhere;
		if (__builtin_expect(!places[lane], 0))
			places[lane] = guest_translate(guest, request->addresses[lane], access);
		if (!places[lane])
			return false;
	}
	return true;
}

HELPER void load_one_place(struct qpu_thread *thread, const struct request *request,
			   const uint8_t *from)
{
	unsigned count = request->size / QPU_WORD, first = thread->tmu.results_put;

	thread->tmu.results_put += count;
#pragma GCC unroll 4
	for (unsigned at = 0; at < count; at++) {
		words *out = (words *)&thread->results[(first + at) % QPU_RESULT_QUEUE];
		uint32_t word = word_at(from + at * sizeof(word));

		EACH_VECTOR(i)
			out[i] = request->on[i] & word;
	}
}

HELPER void load_words(struct qpu_thread *thread, const struct request *request,
		       uint8_t *const *from)
{
	words *out = (words *)qpu_tmu_new_result(thread);

	EACH_VECTOR(i)
		out[i] = words_at(from + i * VECTOR_LANES) & request->on[i];
}

HELPER void load_quads(struct qpu_thread *thread, const struct request *request,
		       uint8_t *const *from)
{
	words *x = (words *)qpu_tmu_new_result(thread), *y = (words *)qpu_tmu_new_result(thread);
	const uint32_t size = request->size;
	words *z = size == sizeof(quad) ? (words *)qpu_tmu_new_result(thread) : NULL;
	words *w = size == sizeof(quad) ? (words *)qpu_tmu_new_result(thread) : NULL;

	EACH_VECTOR(i) {
		uint8_t *const *part = from + i * VECTOR_LANES;
		words a = quads_at(part, size), b = quads_at(part + 1, size),
		      c = quads_at(part + 2, size), d = quads_at(part + 3, size);
		words low_even = ZIP_LOW(a, c), low_odd = ZIP_LOW(b, d);
		words high_even = ZIP_HIGH(a, c), high_odd = ZIP_HIGH(b, d);

		x[i] = ZIP_LOW(low_even, low_odd) & request->on[i];
		y[i] = ZIP_HIGH(low_even, low_odd) & request->on[i];
		if (size < sizeof(quad))
			continue;
		z[i] = ZIP_LOW(high_even, high_odd) & request->on[i];
		w[i] = ZIP_HIGH(high_even, high_odd) & request->on[i];
	}
}

HELPER void load_lanes(struct qpu_thread *thread, const struct request *request,
		       uint8_t *const *from)
{
	if (request->size == QPU_WORD)
		load_words(thread, request, from);
	else
		load_quads(thread, request, from);
}

HELPER void load_in_order(struct qpu_thread *thread, const struct request *request, uint8_t *first)
{
	uint8_t *from[QPU_LANES];

	if (request->size == QPU_WORD) {
		words *out = (words *)qpu_tmu_new_result(thread);

		EACH_VECTOR(i)
			out[i] = ((const unaligned_words *)first)[i] & request->on[i];
		return;
	}
#pragma GCC unroll 16
	for (unsigned lane = 0; lane < QPU_LANES; lane++)
		from[lane] = first + lane * request->size;
	load_quads(thread, request, from);
}

/* A loop that walks down a matrix takes steps that are too long for the host's own prefetcher. */
HELPER void prefetch(struct qpu_thread *thread, const struct request *request)
{
	uint32_t *last = &thread->memory->last_loads[request->instruction % QPU_STRIDES];
	uint32_t next = request->first + TURNS_AHEAD * (request->first - *last);
	const uint8_t *bytes = guest_cached(&thread->memory->guest, next, 1, GUEST_READ);

	*last = request->first;
	if (!bytes)
		return;
#pragma GCC unroll 4
	for (unsigned at = 0; at < QPU_LANES * request->size; at += SAMPLE_LINE_SIZE)
		__builtin_prefetch((const void *)((uintptr_t)bytes + at));
}

/* These patterns need only one translation, which has been made before. */
HELPER bool load_nearby(struct qpu_thread *thread, const struct request *request)
{
	uint8_t *first = first_bytes(thread, request, 1, GUEST_READ);

	if (first && all_lack(request, 0, UINT32_MAX)) {
		load_one_place(thread, request, first);
		return true;
	}
	if (!first || !is_in_order(thread, request) ||
	    request->first % GPU_PAGE_SIZE + QPU_LANES * request->size > GPU_PAGE_SIZE)
		return false;
	prefetch(thread, request);
	load_in_order(thread, request, first);
	return true;
}

HELPER bool store_in_order(struct qpu_thread *thread, const struct request *request)
{
	unaligned_words *to = (void *)first_bytes(thread, request, QPU_LANES, GUEST_WRITE);

	if (request->size != QPU_WORD || !to || !is_in_order(thread, request))
		return false;
	EACH_VECTOR(i)
		to[i] = choose(request->on[i], ((const words *)thread->data)[i], to[i]);
	return true;
}

/* Whether each lane's page is at hand, and as far from the first one's in the host's memory. */
HELPER bool is_contiguous(struct qpu_thread *thread, const struct request *request,
			  const uint8_t *first)
{
	uint32_t left = request->lanes, address = request->first;

	for (unsigned pages = 0; pages < FEW_PAGES; pages++) {
		EACH_VECTOR(i)
			left &= ~(bits_of((words)((((const words *)request->addresses)[i] ^
						   address) < GPU_PAGE_SIZE))
				  << i * VECTOR_LANES);
		if (!left)
			return true;
		address = request->addresses[__builtin_ctz(left)];
		if ((uintptr_t)guest_cached(&thread->memory->guest, address, 1, GUEST_READ) !=
		    (uintptr_t)first + (uintptr_t)(int32_t)(address - request->first))
			break;
	}
	return false;
}

/* A lane that is off reads the first one's bytes. */
HELPER bool load_contiguous(struct qpu_thread *thread, const struct request *request)
{
	uint8_t *first = first_bytes(thread, request, 1, GUEST_READ), *from[QPU_LANES];
	union {
		words vectors[ROW_VECTORS];
		volatile int32_t lanes[QPU_LANES]; /* Memory is the quickest way out of a vector. */
	} distances;

	if (!first || !is_contiguous(thread, request, first))
		return false;
	copy_row(distances.vectors, request->distances);
#pragma GCC unroll 16
	for (unsigned lane = 0; lane < QPU_LANES; lane++)
		from[lane] = first + distances.lanes[lane];
	load_lanes(thread, request, from);
	return true;
}

HELPER bool load_anywhere(struct qpu_thread *thread, const struct request *request)
{
	uint8_t nowhere[sizeof(quad)] = { 0 }, *from[QPU_LANES];

	if (load_contiguous(thread, request))
		return true;
	if (!find_bytes(thread, request, GUEST_READ, nowhere, from))
		return false;
	load_lanes(thread, request, from);
	return true;
}

HELPER bool store_anywhere(struct qpu_thread *thread, const struct request *request)
{
	uint8_t nowhere[sizeof(quad)], *to[QPU_LANES];

	if (!find_bytes(thread, request, GUEST_WRITE, nowhere, to))
		return false;
	for (unsigned lane = 0; lane < QPU_LANES; lane++)
		for (unsigned i = 0; i < request->size / QPU_WORD; i++)
			memcpy(to[lane] + i * QPU_WORD, &thread->data[i].lanes[lane], QPU_WORD);
	return true;
}

/* If this is false, it has done nothing. */
HELPER bool transfer(struct qpu_thread *thread, const struct qpu_step *step, uint32_t lanes,
		     uint32_t size, bool is_nearby)
{
	const struct request request = request_of(thread, step, lanes, size);
	bool done = request.first % size == 0;

	if (!is_nearby)
		done = done && all_lack(&request, 0, size - 1);
	if (thread->tmu.data_count)
		done = done && thread->tmu.data_count * QPU_WORD == size &&
		       (is_nearby ? store_in_order : store_anywhere)(thread, &request);
	else
		done = done && qpu_tmu_has_room(thread, size / QPU_WORD) &&
		       (is_nearby ? load_nearby : load_anywhere)(thread, &request);
	if (!done)
		return false;
	count_request(thread, &request);
	thread->tmu.data_count = 0;
	return true;
}

/* Whether each group of four lanes is on or off as one. */
HELPER bool is_whole_quads(uint32_t lanes)
{
	return (lanes & FIRST_OF_QUADS) * 0xf == lanes;
}

HELPER bool transfer_quickly(struct qpu_thread *thread, const struct qpu_step *step, uint8_t config,
			     bool is_nearby)
{
	uint64_t type = gpu_field_get(&config, QPU_GENERAL_TYPE);
	uint32_t lanes = lane_bits(thread, step);

	if (gpu_field_get(&config, QPU_GENERAL_OPERATION) != QPU_OPERATION_PLAIN ||
	    (!gpu_field_get(&config, QPU_GENERAL_PER_LANE) && !is_whole_quads(lanes) &&
	     qpu_row_at(thread, step->c) != &thread->rows[ROW_TRUE]))
		return false;
	if (type == QPU_TYPE_U32)
		return transfer(thread, step, lanes, QPU_WORD, is_nearby);
	if (type == QPU_TYPE_VEC4)
		return transfer(thread, step, lanes, sizeof(quad), is_nearby);
	return type == QPU_TYPE_VEC2 && transfer(thread, step, lanes, 2 * QPU_WORD, is_nearby);
}

/* Not part of the kernel, where its arrays would prevent the tail call. */
static __attribute__((noinline)) VECTOR_TARGET bool
look_further(struct qpu_thread *thread, const struct qpu_step *step, uint8_t config)
{
	if (thread->tmu.parameters_given)
		qpu_tmu_take_operands(thread, config);
	return transfer_quickly(thread, step, config, false) ||
	       qpu_tmu_general(thread, step, config);
}

/* The lanes of a group of four share an access to a line, which the first of them makes. */
static __attribute__((noinline)) VECTOR_TARGET void trace_lookup(struct qpu_thread *thread,
								 const struct qpu_step *step)
{
	uint32_t lanes = lane_bits(thread, step), same[QPU_QUAD - 1] = { 0 }, repeats = 0;

	EACH_VECTOR(i) {
		words lines = ROW(a)[i] / SAMPLE_LINE_SIZE;
		words low = ZIP_LOW(lines, lines), high = ZIP_HIGH(lines, lines);

		same[0] |= bits_of((words)(lines == ZIP_LOW(low, low))) << i * VECTOR_LANES;
		same[1] |= bits_of((words)(lines == ZIP_HIGH(low, low))) << i * VECTOR_LANES;
		same[2] |= bits_of((words)(lines == ZIP_LOW(high, high))) << i * VECTOR_LANES;
	}
#pragma GCC unroll 3
	for (unsigned i = 0; i < COUNT_OF(same); i++)
		repeats |= same[i] & (lanes >> i & FIRST_OF_QUADS) * (0xe << i & 0xf);
	trace_warp(thread->memory->guest.trace, thread->tmu.data_count ? ACCESS_STORE : ACCESS_LOAD,
		   qpu_row_at(thread, step->a)->lanes, lanes & ~repeats);
}

KERNEL(lookup)
{
	const struct access_trace *trace = thread->memory->guest.trace;

	if (trace && trace_wants(trace, thread->tmu.data_count ? ACCESS_STORE : ACCESS_LOAD))
		trace_lookup(thread, step);
	uint8_t config = qpu_tmu_next_general(&thread->tmu);

	return transfer_quickly(thread, step, config, true) || look_further(thread, step, config)
		       ? qpu_next(thread, step)
		       : step;
}

#endif
