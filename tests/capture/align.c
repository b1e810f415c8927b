/* Runs that made their buffers in another order are brought into line with the first. */
#include "capture/trace/align.h"
#include "base/bytes.h"
#include "tests/suite.h"

enum role {
	DESCRIPTORS,
	DATA,
	IDLE_SHADER, /* No job lists this one. */
	ROLES
};

static const uint64_t offset = 0x80, distance = 0x100000;
static struct pages pages;

/* The descriptors point into each buffer, and then at no buffer. */
static struct trace run(enum trace_kind kind, const uint32_t ids[ROLES], uint64_t base)
{
	struct trace trace = { .kind = kind, .pages = &pages };
	uint8_t descriptors[GPU_PAGE_SIZE] = { 0 };

	for (uint32_t id = 0; id < ROLES; id++) {
		for (size_t role = 0; role < ROLES; role++) {
			if (ids[role] != id)
				continue;
			trace_add_buffer(&trace, base + id * 0x10000, (role + 1) * GPU_PAGE_SIZE,
					 0);
			trace_note_event(&trace, (struct buffer_event){ id, true });
			store_le(descriptors + 8 * role, 8, base + id * 0x10000 + offset);
		}
	}
	store_le(descriptors + 8 * ROLES, 8, base + 0x8000);
	trace_add_job(&trace, &(struct drm_job){ { base + offset } });
	trace_list_buffer(&trace, ids[DESCRIPTORS]);
	trace_list_buffer(&trace, ids[DATA]);
	trace_change_page(
		&trace, false,
		(struct page_change){ ids[DESCRIPTORS], 0, pages_add(&pages, descriptors) });
	return trace;
}

static uint64_t word_at(const struct trace *trace, size_t index)
{
	return load_le(trace_bytes(trace, DESCRIPTORS, BEFORE_JOB(0), 8 * index), 8);
}

START_TEST(pointers_follow_their_buffers_even_if_no_job_lists_those)
{
	struct trace first = run(TRACE_USER, (const uint32_t[]){ 0, 1, 2 }, distance);
	struct trace other =
		run(_i ? TRACE_MOVED : TRACE_MAGIC, (const uint32_t[]){ 0, 2, 1 }, 4 * distance);

	trace_align(&other, &first, gpu_sku_by_name("mali-g52"));
	for (size_t role = 0; role < ROLES; role++) {
		ck_assert_uint_eq(other.buffers.items[role].size, first.buffers.items[role].size);
		ck_assert_uint_eq(word_at(&other, role),
				  other.buffers.items[role].address + offset);
	}
	ck_assert_uint_eq(word_at(&other, ROLES), 4 * distance + 0x8000);
	trace_free(&first);
	trace_free(&other);
	pages_free(&pages);
}
END_TEST

int main(void)
{
	Suite *suite = suite_create("align");
	TCase *tests = tcase_create("align");

	tcase_add_loop_test(tests, pointers_follow_their_buffers_even_if_no_job_lists_those, 0, 2);
	suite_add_tcase(suite, tests);
	return run_suite(suite);
}
