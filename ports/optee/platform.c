/* libgr's platform in OP-TEE's core. It polls, so the GPU's interrupts need not be made secure. */
#include <crypto/crypto.h>
#include <io.h>
#include <kernel/cache_helpers.h>
#include <kernel/delay.h>
#include <kernel/tee_time.h>
#include <malloc.h>
#include <mm/core_memprot.h>
#include <mm/phys_mem.h>
#include <string.h>
#include <string_ext.h>

#include "gr/format.h"
#include "ports/optee/secure.h"

enum {
	REGISTERS_SIZE = 0x4000,
	NS_PER_MS = 1000000,
	NS_PER_S = 1000000000,
	/* OP-TEE's Ed25519 copies the message to the heap. */
	SIGNATURE_HEAP_SIZE = CFG_GPUREPLAY_CONTAINER_SIZE + SMALL_PAGE_SIZE
};

register_phys_mem_pgdir(MEM_AREA_IO_SEC, CFG_GPUREPLAY_REGISTERS, REGISTERS_SIZE);

void *secure_pages_new(size_t size)
{
	tee_mm_entry_t *range = phys_mem_ta_alloc(size);

	if (!range)
		return NULL;
	size = tee_mm_get_bytes(range);
	return memset(phys_to_virt(tee_mm_get_smem(range), MEM_AREA_SEC_RAM_OVERALL, size), 0,
		      size);
}

void secure_pages_free(void *pages)
{
	if (!pages)
		return;
	tee_mm_entry_t *range = phys_mem_mm_find(virt_to_phys(pages));

	memzero_explicit(pages, tee_mm_get_bytes(range));
	dcache_clean_range(pages, tee_mm_get_bytes(range));
	tee_mm_free(range);
}

static void release(void *context __unused, void *cpu, size_t size __unused)
{
	secure_pages_free(cpu);
}

static int allocate(void *context __unused, struct gr_allocation *allocation)
{
	allocation->cpu = secure_pages_new(allocation->size);
	if (!allocation->cpu)
		return -1;
	allocation->bus = virt_to_phys(allocation->cpu);
	if (allocation->bus + allocation->size - 1 <= allocation->highest_bus_address)
		return 0;
	secure_pages_free(allocation->cpu);
	return -1;
}

static void sync_cache(void *context __unused, void *cpu, size_t size, enum gr_sync direction)
{
	if (direction == GR_SYNC_FOR_GPU)
		dcache_clean_range(cpu, size);
	else
		dcache_cleaninv_range(cpu, size);
}

static uint32_t read_register(void *registers, unsigned group __unused, uint32_t offset)
{
	uint32_t value = io_read32((vaddr_t)registers + offset);

	dsb();
	return value;
}

static void write_register(void *registers, unsigned group __unused, uint32_t offset,
			   uint32_t value)
{
	dsb();
	io_write32((vaddr_t)registers + offset, value);
}

static uint64_t now_ns(void *context __unused)
{
	uint64_t ticks = delay_cnt_read(), rate = delay_cnt_freq();

	return ticks / rate * NS_PER_S + ticks % rate * NS_PER_S / rate;
}

/* The normal world does the sleeping. It may lie about that, but not about the time. */
static void sleep_ns(void *context __unused, uint64_t duration)
{
	if (duration >= NS_PER_MS)
		tee_time_wait((uint32_t)(MIN(duration, (uint64_t)NS_PER_S) / NS_PER_MS));
}

static int check_signature(void *context __unused, const void *message, size_t size,
			   const uint8_t *signature)
{
	struct ed25519_public_key key = { .pub = (uint8_t *)gpureplay_public_key };

	return crypto_acipher_ed25519_verify(&key, message, size, signature, GR_SIGNATURE_SIZE) !=
	       TEE_SUCCESS;
}

bool secure_platform_fill(struct gr_platform *platform)
{
	void *heap = secure_pages_new(SIGNATURE_HEAP_SIZE);

	if (!heap)
		return false;
	malloc_add_pool(heap, SIGNATURE_HEAP_SIZE);
	*platform = (struct gr_platform){
		.struct_size = sizeof(*platform),
		.context = phys_to_virt_io(CFG_GPUREPLAY_REGISTERS, REGISTERS_SIZE),
		.read = read_register,
		.write = write_register,
		.allocate = allocate,
		.release = release,
		.sync = sync_cache,
		.allocates_idle_memory = true,
		.now_ns = now_ns,
		.sleep_ns = sleep_ns,
		.check_signature = check_signature,
	};
	return true;
}
