/* Barriers and cache maintenance. Linux lets arm64 programs do both; others have no such GPU. */
#ifndef PORTS_UIO_CPU_H
#define PORTS_UIO_CPU_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __aarch64__
#define CPU_IS_SUPPORTED true
#define CPU_DO(...) __asm__ volatile(__VA_ARGS__ : "memory")
#else
#define CPU_IS_SUPPORTED false
#define CPU_DO(...) __sync_synchronize()
#endif

enum {
	CTR_DATA_LINE_SHIFT = 16, /* log2 of the words in the smallest line */
	CTR_DATA_LINE_MASK = 0xf
};

static inline void cpu_order_stores(void)
{
	CPU_DO("dmb oshst" : :);
}

static inline void cpu_order_loads(void)
{
	CPU_DO("dmb oshld" : :);
}

/* A program may not invalidate a line without cleaning it. */
static inline void cpu_clean(const void *start, size_t size, bool and_invalidate)
{
	uint64_t cache_type = 0;

	CPU_DO("mrs %0, ctr_el0" : "=r"(cache_type) :);
	uintptr_t line = sizeof(uint32_t)
			 << (cache_type >> CTR_DATA_LINE_SHIFT & CTR_DATA_LINE_MASK);

	for (uintptr_t at = (uintptr_t)start & -line; at < (uintptr_t)start + size; at += line) {
		if (and_invalidate) // NOLINT(bugprone-branch-clone): only on other processors
			CPU_DO("dc civac, %0" : : "r"(at));
		else
			CPU_DO("dc cvac, %0" : : "r"(at));
	}
	CPU_DO("dsb sy" : :);
}

#endif
