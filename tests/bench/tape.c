/*
 * tape CONTAINER RUNS >TAPE
 * Replays on the model, and writes each answer that libgr got from it as a 32-bit word.
 */
#include "base/file.h"
#include "cli/print.h"
#include "ports/model/platform.h"
#include "recording/file.h"
#include "recording/verify.h"
#include "tests/bench/replay_all.h"

/* Longer than any command takes. Each wait then looks once, so that spinning is not counted. */
enum {
	PAUSE_NS = 100000
};

static struct model_platform model;

static uint32_t note(uint32_t answer)
{
	fwrite(&answer, sizeof(answer), 1, stdout);
	return answer;
}

static uint32_t read_and_note(void *context, unsigned group, uint32_t offset)
{
	model_wait(model.model, 0, PAUSE_NS);
	return note(model.callbacks.read(context, group, offset));
}

static unsigned wait_and_note(void *context, unsigned lines, uint64_t timeout_ns)
{
	return note(model.callbacks.wait_interrupt(context, lines, timeout_ns));
}

/* libgr knows its own page tables by their address, which the GPU's answers repeat. */
static int allocate_and_note(void *context, struct gr_allocation *allocation)
{
	int error = model.callbacks.allocate(context, allocation);

	if (!error && !(allocation->flags & GR_ALLOCATE_CPU_ONLY))
		note((uint32_t)(model.callbacks.bus_address(context, allocation->cpu) >>
				GR_PAGE_SHIFT));
	return error;
}

static void *zeros(size_t size)
{
	return xcalloc(size, 1);
}

int main(int argc, char **argv)
{
	struct diag diag = { .text = "usage: tape CONTAINER RUNS >TAPE" };
	struct recording header;
	byte_array container;

	if (argc != 3 || !file_read(argv[1], RECORDING_MAX_FILE_SIZE, &container, &diag) ||
	    !elf_peek(argv[1], &container, &header, &diag)) {
		diag_report(&diag);
		return 1;
	}
	model_platform_start(&model, header.sku, &(struct model_platform_options){ 0 });
	struct gr_platform platform = model.callbacks;

	platform.allocate = allocate_and_note;
	platform.read = read_and_note;
	platform.wait_interrupt = wait_and_note;
	gr_cleanup(replay_all(interface_backend(header.sku->interface), &platform, container.items,
			      container.count, strtoul(argv[2], NULL, 10), zeros));
	return 0;
}
