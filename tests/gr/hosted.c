/*
 * hosted CONTAINER
 * libgr on a made-up host that runs nothing: what a kernel cannot be made to do, and relocations
 * that were changed on purpose. The sanitizers check that libgr keeps to its own memory.
 */
#include <elf.h>
#include <string.h>

#include "base/bytes.h"
#include "base/file.h"
#include "base/random.h"
#include "recording/file.h"
#include "recording/verify.h"

#define EXPECT(condition) ((condition) ? (void)0 : fail(__LINE__, #condition))

enum {
	ROUNDS = 2000,
	HEADER_OFFSET = sizeof(Elf64_Ehdr),
	FIRST_ADDRESS = 0x40000000,
	SMALL_CAP = 1 << 24,
	LARGEST_PORT = 1 << 16
};

struct rig {
	struct gr *gr;
	struct gr_host host;
	uint64_t next_address;
	unsigned timeouts, drains;
	uint8_t *data; /* for every port */
};

static struct recording recording;

__attribute__((noreturn)) static void fail(int line, const char *condition)
{
	fprintf(stderr, "hosted.c:%d: %s is false\n", line, condition);
	exit(EXIT_FAILURE);
}

static int allocate(void *context, struct gr_allocation *allocation)
{
	struct rig *rig = context;

	allocation->cpu = xcalloc(allocation->size, 1);
	allocation->zeroed = true;
	if (!(allocation->flags & GR_ALLOCATE_CPU_ONLY)) {
		allocation->bus = rig->next_address;
		rig->next_address += allocation->size + GR_PAGE_SIZE;
	}
	return 0;
}

static void release(void *context, void *cpu, size_t size)
{
	(void)context;
	(void)size;
	free(cpu);
}

/* Leaps, so that no delay takes real time. */
static uint64_t now_ns(void *context)
{
	static uint64_t now;

	(void)context;
	return now += GR_MAX_DELAY_NS;
}

static int drain(void *context)
{
	((struct rig *)context)->drains++;
	return 0;
}

static enum gr_status run_job(void *context, struct gr_hosted_job *job)
{
	struct rig *rig = context;

	EXPECT(job->words[0] >= FIRST_ADDRESS && job->words[0] < rig->next_address);
	if (!rig->timeouts)
		return GR_OK;
	rig->timeouts--;
	return GR_E_TIMEOUT;
}

static struct rig new_rig(void)
{
	return (struct rig){ .host = { sizeof(struct gr_host), recording.product, recording.cores,
				       run_job },
			     .next_address = FIRST_ADDRESS };
}

static enum gr_status load(struct rig *rig, const byte_array *container)
{
	const struct gr_platform platform = { sizeof(platform),     rig,
					      .allocate = allocate, .release = release,
					      .now_ns = now_ns,     .reset = drain };

	EXPECT(!gr_init_hosted(
		&rig->gr, interface_backend(recording.sku->interface), &rig->host, &platform,
		&(struct gr_options){ sizeof(struct gr_options), .memory_cap = SMALL_CAP }));
	enum gr_status status = gr_load(rig->gr, container->items, container->count);

	rig->data = xcalloc(LARGEST_PORT, 1);
	for (uint32_t i = 0; !status && i < recording.ports.count; i++)
		gr_bind_input(rig->gr, i, rig->data, port_size(&recording.ports.items[i]));
	return status;
}

static enum gr_status replay_all(struct rig *rig)
{
	enum gr_status status = GR_OK;

	for (uint32_t i = 0; !status && i < recording.entries.count; i++)
		status = gr_replay(rig->gr, i);
	return status;
}

static void stop(struct rig *rig)
{
	gr_cleanup(rig->gr);
	free(rig->data);
	*rig = new_rig();
}

static void supervise(struct rig *rig, uint32_t retries)
{
	EXPECT(!gr_supervise(rig->gr, &(struct gr_supervision){ sizeof(struct gr_supervision),
								.retries = retries }));
}

static void check_identity(const byte_array *container)
{
	struct rig rig = new_rig();

	rig.host.product ^= 1;
	EXPECT(load(&rig, container) == GR_E_GPU_MISMATCH);
	stop(&rig);
	rig.host.cores = rig.host.cores << 1 | 1;
	EXPECT(load(&rig, container) == (recording.most_cores ? GR_OK : GR_E_GPU_MISMATCH));
	stop(&rig);
	rig.host.cores = 1;
	EXPECT(!load(&rig, container) && !replay_all(&rig));
	stop(&rig);
}

/* The job may still be running, so nothing may follow until the host has drained. */
static void check_timeouts(const byte_array *container)
{
	struct rig rig = new_rig();

	EXPECT(!load(&rig, container));
	rig.timeouts = 1;
	rig.drains = 0;
	EXPECT(replay_all(&rig) == GR_E_TIMEOUT && rig.drains && !replay_all(&rig));
	supervise(&rig, 2);
	rig.timeouts = 2;
	EXPECT(!replay_all(&rig) && !rig.timeouts);
	stop(&rig);
}

static void check_checkpoints(const byte_array *container)
{
	struct rig rig = new_rig();

	EXPECT(!load(&rig, container));
	supervise(&rig, 0);
	EXPECT(!replay_all(&rig));
	size_t size = gr_checkpoint_size(rig.gr);
	uint8_t *checkpoint = xcalloc(size, 1);

	EXPECT(!gr_store_checkpoint(rig.gr, checkpoint, size));
	for (uint64_t shift = 0; shift <= GR_PAGE_SIZE; shift += GR_PAGE_SIZE) {
		stop(&rig);
		rig.next_address += shift;
		EXPECT(!load(&rig, container));
		supervise(&rig, 0);
		EXPECT(!gr_replay(rig.gr, 0));
		EXPECT(gr_restore_checkpoint(rig.gr, checkpoint, size) ==
		       (shift ? GR_E_CHECKPOINT : GR_OK));
	}
	stop(&rig);
	free(checkpoint);
}

/* From the end of the data on: buffers, relocations, section names and section headers. */
static void mutate(byte_array *bytes, size_t first, uint64_t *seed)
{
	for (uint64_t count = random_between(seed, 1, 4); count--;)
		bytes->items[random_between(seed, first, bytes->count - 1)] =
			(uint8_t)random_next(seed);
	store_le(bytes->items + HEADER_OFFSET + GR_HEADER_CHECKSUM * sizeof(uint32_t),
		 sizeof(uint32_t), elf_checksum(bytes, HEADER_OFFSET));
}

/* This host writes no results, which libgr may notice. */
static bool gets_to_a_job(struct rig *rig)
{
	enum gr_status status = replay_all(rig);

	return !status || status == GR_E_UNWRITTEN;
}

static void check_mutants(const byte_array *container)
{
	const Elf64_Ehdr *header = (const void *)container->items;
	const Elf64_Shdr *sections = (const void *)(container->items + header->e_shoff);
	size_t first = sections[1 + GR_SECTION_COUNT].sh_offset;
	unsigned refused = 0, failed = 0, replayed = 0;
	struct rig rig = new_rig();

	for (uint64_t round = 0, seed = 0; round < ROUNDS; round++) {
		byte_array mutant = { xmemdup(container->items, container->count), container->count,
				      0 };
		bool late = round % 2;

		if (!late)
			mutate(&mutant, first, &seed);
		enum gr_status status = load(&rig, &mutant);

		if (late)
			mutate(&mutant, first, &seed);
		*(status ? &refused : gets_to_a_job(&rig) ? &replayed : &failed) += 1;
		stop(&rig);
		ARRAY_FREE(mutant);
	}
	printf("%u mutants refused, %u stopped in replay, %u replayed\n", refused, failed,
	       replayed);
	EXPECT(refused && failed && replayed);
}

int main(int argc, char **argv)
{
	byte_array container;
	struct diag diag;

	EXPECT(argc == 2 && file_read(argv[1], SMALL_CAP, &container, &diag) &&
	       recording_parse(argv[1], &container, &recording, &diag));
	check_mutants(&container);
	ARRAY_FREE(container);
	ARRAY_FOR_EACH(port, recording.ports)
		port->is_overwritten = false;
	ARRAY_FOR_EACH(entry, recording.entries)
		ARRAY_FOR_EACH(action, entry->actions)
			action->facts.overwrites.size = 0;
	EXPECT(elf_encode(&recording, false, &container, &diag));
	check_identity(&container);
	check_timeouts(&container);
	check_checkpoints(&container);
	recording_free(&recording);
	ARRAY_FREE(container);
	return EXIT_SUCCESS;
}
