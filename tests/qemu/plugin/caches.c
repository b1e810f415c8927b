/*
 * For strict caches. QEMU has no caches and ignores the instructions that maintain them, so the
 * plugin watches for those and tells the model. A port needs no code of its own for this.
 */
#include "base/bytes.h"
#include "gpu/memory.h"
#include "tests/qemu/plugin/board.h"

enum {
	INSTRUCTION_SIZE = 4,
	OPERAND_MASK = 0x1f, /* the register that holds the address */
};

/*
 * A CPU may write a changed line back at any time, so DC IVAC counts as DC CIVAC. Boot code relies
 * on that here: it invalidates what it wrote with the MMU off.
 */
static const struct {
	uint32_t encoding;
	enum model_sync direction;
} instructions[] = {
	{ 0xd50b7a20, MODEL_SYNC_FOR_GPU }, /* DC CVAC */
	{ 0xd50b7e20, MODEL_SYNC_BOTH },    /* DC CIVAC */
	{ 0xd5087620, MODEL_SYNC_BOTH },    /* DC IVAC */
};

static struct model *watched;

static uint64_t read_operand(struct qemu_object *cpu, int number)
{
	static struct qemu_bytes *bytes;

	bytes = bytes ? g_byte_array_set_size(bytes, 0) : g_byte_array_new();
	aarch64_cpu_gdb_read_register(cpu, bytes, number);
	return load_le(bytes->data, sizeof(uint64_t));
}

/* The instruction may trap, so QEMU has stored the registers by now. */
static void executed(unsigned cpu_index, void *data)
{
	struct qemu_object *cpu = qemu_get_cpu((int)cpu_index);
	uint64_t address = read_operand(cpu, (int)((uintptr_t)data & OPERAND_MASK));
	uint64_t page = cpu_get_phys_page_debug(cpu, address - address % GPU_PAGE_SIZE);

	if (page != UINT64_MAX)
		model_sync(watched, page + address % GPU_PAGE_SIZE, 1,
			   instructions[(uintptr_t)data / (OPERAND_MASK + 1)].direction);
}

static void translated(uint64_t plugin, struct qemu_block *block)
{
	(void)plugin;
	for (size_t i = 0; i < qemu_plugin_tb_n_insns(block); i++) {
		struct qemu_instruction *instruction = qemu_plugin_tb_get_insn(block, i);
		const uint8_t *code = qemu_plugin_insn_haddr(instruction);
		uint64_t word = code ? load_le(code, INSTRUCTION_SIZE) : 0;

		for (size_t kind = 0; kind < COUNT_OF(instructions); kind++)
			if ((word & ~(uint64_t)OPERAND_MASK) == instructions[kind].encoding)
				qemu_plugin_register_vcpu_insn_exec_cb(
					instruction, executed, QEMU_CALLBACK_READS_REGISTERS,
					(void *)(kind * (OPERAND_MASK + 1) +
						 (word & OPERAND_MASK)));
	}
}

void board_watch_caches(uint64_t plugin, struct model *model)
{
	watched = model;
	qemu_plugin_register_vcpu_tb_trans_cb(plugin, translated);
}
