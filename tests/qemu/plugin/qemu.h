/*
 * The functions of QEMU that the plugin calls. QEMU exports them for its own modules but installs
 * no header, so they are declared here. Its objects are opaque, with room to spare.
 */
#ifndef TESTS_QEMU_PLUGIN_QEMU_H
#define TESTS_QEMU_PLUGIN_QEMU_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct qemu_object;
struct qemu_irq;
struct qemu_ram;
struct qemu_block;
struct qemu_instruction;

/* GLib's GByteArray. */
struct qemu_bytes {
	uint8_t *data;
	unsigned length;
};

struct qemu_region {
	_Alignas(16) uint8_t opaque[1024];
};

struct qemu_timer {
	_Alignas(16) uint8_t opaque[256];
};

struct qemu_region_calls {
	uint64_t (*read)(void *context, uint64_t offset, unsigned size);
	void (*write)(void *context, uint64_t offset, uint64_t value, unsigned size);
	void *defaults[16];
};

struct qemu_notifier {
	void (*notify)(struct qemu_notifier *notifier, void *data);
	void *links[2];
};

enum {
	QEMU_CLOCK_VIRTUAL = 1,
	QEMU_SCALE_NS = 1,
	QEMU_CALLBACK_READS_REGISTERS = 1
};

void qemu_add_machine_init_done_notifier(struct qemu_notifier *notifier);
struct qemu_object *object_resolve_path_type(const char *path, const char *type, bool *ambiguous);

struct qemu_region *get_system_memory(void);
void memory_region_init_io(struct qemu_region *region, struct qemu_object *owner,
			   const struct qemu_region_calls *calls, void *context, const char *name,
			   uint64_t size);
void memory_region_add_subregion_overlap(struct qemu_region *parent, uint64_t address,
					 struct qemu_region *region, int priority);

struct qemu_ram *qemu_ram_block_by_name(const char *name);
void *qemu_ram_get_host_addr(struct qemu_ram *ram);
uintptr_t qemu_ram_get_used_length(struct qemu_ram *ram);

struct qemu_irq *qdev_get_gpio_in(struct qemu_object *device, int number);
void qemu_set_irq(struct qemu_irq *irq, int level);

int64_t qemu_clock_get_ns(int clock);
void timer_init_full(struct qemu_timer *timer, void *group, int clock, int scale, int attributes,
		     void (*expired)(void *context), void *context);
/* Sets the timer, unless it is due sooner. */
void timer_mod_anticipate_ns(struct qemu_timer *timer, int64_t when);

struct qemu_object *qemu_get_cpu(int index);
int aarch64_cpu_gdb_read_register(struct qemu_object *cpu, struct qemu_bytes *bytes, int number);
/* UINT64_MAX if the page is not mapped. */
uint64_t cpu_get_phys_page_debug(struct qemu_object *cpu, uint64_t address);
struct qemu_bytes *g_byte_array_new(void);
struct qemu_bytes *g_byte_array_set_size(struct qemu_bytes *bytes, unsigned length);

/* These are QEMU's documented interface for plugins. */
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t plugin,
					   void (*translated)(uint64_t plugin,
							      struct qemu_block *block));
size_t qemu_plugin_tb_n_insns(const struct qemu_block *block);
struct qemu_instruction *qemu_plugin_tb_get_insn(const struct qemu_block *block, size_t index);
void *qemu_plugin_insn_haddr(const struct qemu_instruction *instruction);
void qemu_plugin_register_vcpu_insn_exec_cb(struct qemu_instruction *instruction,
					    void (*executed)(unsigned cpu, void *data), int flags,
					    void *data);

#endif
