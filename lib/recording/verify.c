#include "recording/verify.h"

#include <inttypes.h>

#include "gpu/variant.h"
#include "gr/backends.h"
#include "recording/elf/sections.h"
#include "recording/file.h"
#include "recording/mappings.h"
#include "recording/rules.h"

gr_backend_function *interface_backend(const struct gpu_interface *interface)
{
	return gr_backend_by_number(interface->number);
}

static bool verify_on(const struct gr_platform *platform, const char *name,
		      const struct recording *recording, const byte_array *bytes,
		      const struct gr_options *options, struct gr_summary *summary,
		      struct diag *diag)
{
	struct gr_fault fault = { .struct_size = sizeof(fault), .status = GR_E_ARGUMENT };

	if (!gr_verify_with(platform, interface_backend(recording->sku->interface), bytes->items,
			    bytes->count, options, summary, &fault))
		return true;
	fault_explain(name, recording, &fault, NULL, diag);
	return false;
}

static uint32_t checksum(void *context, uint32_t crc, const void *bytes, size_t size)
{
	(void)context;
	return elf_continue_checksum(crc, bytes, size);
}

bool container_verify(const char *name, const struct recording *recording, const byte_array *bytes,
		      const struct gr_options *options, struct gr_summary *summary,
		      struct diag *diag)
{
	static const struct gr_platform platform = { .struct_size = sizeof(platform),
						     .checksum = checksum };

	return verify_on(&platform, name, recording, bytes, options, summary, diag);
}

bool sketch_verify(const char *name, const struct recording *recording, const struct sketch *sketch,
		   const struct gr_options *options, struct gr_summary *summary, struct diag *diag)
{
	static const struct gr_platform platform = { .struct_size = sizeof(platform),
						     .checksum = sketch_checksum };

	return verify_on(&platform, name, recording, &sketch->bytes, options, summary, diag);
}

bool recording_verify(const char *name, const struct recording *recording,
		      const struct gr_options *options, struct gr_summary *summary,
		      struct diag *diag)
{
	struct sketch sketch = { 0 };
	bool ok = ((recording_check(recording, diag) &&
		    sketch_make(recording, true, &sketch, diag)) ||
		   diag_in_file(diag, name)) &&
		  sketch_verify(name, recording, &sketch, options, summary, diag);

	sketch_free(&sketch);
	return ok;
}

bool recording_verify_as_container(const char *name, const struct recording *recording,
				   struct diag *diag)
{
	static const struct gr_options uncapped = { .struct_size = sizeof(uncapped),
						    .memory_cap = UINT64_MAX };
	struct recording container;

	recording_borrow(&container, recording);
	bool ok = (recording_make_container(&container, diag) || diag_in_file(diag, name)) &&
		  recording_verify(name, &container, &uncapped, NULL, diag);

	recording_free_borrowed(&container);
	return ok;
}

static void describe_differences(const char *name, const struct recording *recording,
				 const struct gpu_sku *sku, struct diag *diag)
{
	const struct gpu_sku *target = recording->sku;
	struct gpu_names wanted = gpu_variant_name(sku);

	diag_append(diag, ", not for this %s:", wanted.text);
	if (target != gpu_base(sku))
		diag_append(diag, " product id 0x%" PRIx32 " against 0x%" PRIx32 ",",
			    recording->product, sku->product);
	if (target->architecture != sku->architecture)
		diag_append(diag, " architecture v%u against v%u,", target->architecture,
			    sku->architecture);
	if (recording->cores != sku->cores)
		diag_append(diag, " cores 0x%" PRIx32 " against 0x%" PRIx32 ",", recording->cores,
			    sku->cores);
	diag_append(diag, " so retarget it with `grpatch --to %s -o NEW %s`", wanted.text, name);
}

bool recording_fits_gpu(const char *name, const struct recording *recording,
			const struct gpu_sku *sku, struct diag *diag)
{
	const struct gpu_sku *target = recording->sku;
	uint32_t usable = recording_usable_cores(recording);

	if (target == gpu_base(sku) &&
	    (sku->chips.count ? !(sku->cores & ~usable) : sku->cores & usable))
		return true;
	diag_set_rule(diag, status_rule(GR_E_GPU_MISMATCH), "made for %s", target->name);
	if (target->interface == sku->interface && target->shader == sku->shader)
		describe_differences(name, recording, sku, diag);
	else
		diag_append(diag,
			    ", and %s is another kind of GPU; record the program again on that GPU",
			    sku->name);
	return diag_at(diag, "header") || diag_in_file(diag, name);
}
