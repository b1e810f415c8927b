#include "gpu/gpu.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/alloc.h"
#include "gpu/registry.h"

#define INTERFACE_ADDRESS(name, number, backend) &name##_interface,

const struct gpu_interface *gpu_interface_at(size_t index)
{
	static const struct gpu_interface *const interfaces[] = { GPU_INTERFACES(
		INTERFACE_ADDRESS) };

	/* NOLINTNEXTLINE(bugprone-sizeof-expression) */
	return index < COUNT_OF(interfaces) ? interfaces[index] : NULL;
}

const struct gpu_interface *gpu_interface_by_number(uint64_t number)
{
	const struct gpu_interface *interface;

	for (size_t i = 0; (interface = gpu_interface_at(i)) && interface->number != number;)
		i++;
	return interface;
}

const struct gpu_sku *gpu_sku_by_name(const char *name)
{
	ARRAY_FOR_EACH(sku, gpu_skus)
		if (!strcasecmp(sku->name, name))
			return sku;
	return NULL;
}

const struct gpu_sku *gpu_sku_by_product(const struct gpu_interface *interface, uint64_t product)
{
	ARRAY_FOR_EACH(sku, gpu_skus)
		if (sku->interface == interface &&
		    !((sku->product ^ product) & interface->product_mask))
			return sku;
	return NULL;
}

static int compare_register_id(const void *id, const void *reg)
{
	return COMPARE(*(const uint64_t *)id, ((const struct gpu_register *)reg)->id);
}

const struct gpu_register *gpu_register_by_id(const struct gpu_interface *interface, uint64_t id)
{
	return bsearch(&id, interface->registers.items, interface->registers.count,
		       sizeof(struct gpu_register), compare_register_id);
}

const struct gpu_register *gpu_register_by_name(const struct gpu_interface *interface,
						const char *name)
{
	ARRAY_FOR_EACH(reg, interface->registers)
		if (!strcasecmp(reg->name, name))
			return reg;
	return NULL;
}

uint32_t gpu_sku_constant(const struct gpu_sku *sku, uint32_t id)
{
	ARRAY_FOR_EACH(constant, sku->constants)
		if (constant->id == id)
			return constant->value;
	return 0;
}

int gpu_word_index(const struct gpu_interface *interface, enum gpu_word_kind kind)
{
	ARRAY_FOR_EACH(word, interface->job_words)
		if (word->kind == kind)
			return (int)(word - interface->job_words.items);
	return -1;
}

uint64_t gpu_word_value(const struct gpu_interface *interface, const uint64_t *words,
			enum gpu_word_kind kind, uint64_t otherwise)
{
	int index = gpu_word_index(interface, kind);

	return index < 0 ? otherwise : words[index];
}

struct gpu_names gpu_sku_names(void)
{
	struct gpu_names names = { "" };

	ARRAY_FOR_EACH(sku, gpu_skus) {
		size_t used = strlen(names.text);

		snprintf(names.text + used, sizeof(names.text) - used, "%s%s", used ? ", " : "",
			 sku->name);
	}
	return names;
}
