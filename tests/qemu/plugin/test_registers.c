/* Lets a guest inject faults and read the model's counters, so that one boot serves many checks. */
#include "model/injection.h"
#include "tests/qemu/plugin/board.h"

struct test_registers {
	struct model *model;
	char text[128];
	size_t length;
	struct qemu_region region;
};

static void inject(struct model *model, const char *text)
{
	struct model_injection injection;
	struct diag diag;

	if (!model_injection_parse(text, &injection, &diag))
		board_fail(diag_message(&diag).text);
	if (injection.kind == MODEL_CLOCK_JUMP || injection.kind == MODEL_OUT_OF_PAGES)
		board_fail("the clock and the memory are the guest's, so they take no faults");
	model_inject(model, &injection);
}

static uint64_t read_register(void *context, uint64_t offset, unsigned size)
{
	const struct model_counters *counters =
		model_counters(((struct test_registers *)context)->model);

	(void)size;
	if (offset == BOARD_TEST_CHAINS)
		return (uint32_t)counters->chains;
	return offset == BOARD_TEST_ACCESSES ? (uint32_t)counters->register_accesses : 0;
}

static void write_register(void *context, uint64_t offset, uint64_t value, unsigned size)
{
	struct test_registers *registers = context;

	(void)size;
	if (offset != BOARD_TEST_INJECT)
		return;
	if (registers->length == sizeof(registers->text))
		board_fail("the guest wrote an injection that is too long");
	registers->text[registers->length++] = (char)value;
	if (!(char)value) {
		inject(registers->model, registers->text);
		registers->length = 0;
	}
}

void board_attach_test_registers(struct model *model, const struct board_options *options)
{
	static const struct qemu_region_calls calls = { .read = read_register,
							.write = write_register };
	static struct test_registers registers;

	registers.model = model;
	ARRAY_FOR_EACH(text, options->injections)
		inject(model, *text);
	memory_region_init_io(&registers.region, NULL, &calls, &registers, "gpu-test",
			      BOARD_TEST_SIZE);
	memory_region_add_subregion_overlap(get_system_memory(), BOARD_TEST_BASE, &registers.region,
					    BOARD_ABOVE_PLATFORM_BUS);
}
