#include "recording/verify.h"

#include <inttypes.h>

#include "gr/backends.h"
#include "recording/file.h"
#include "recording/mappings.h"

gr_backend_function *interface_backend(const struct gpu_interface *interface)
{
	return gr_backend_by_number(interface->number);
}

bool container_verify(const char *name, const struct recording *recording, const byte_array *bytes,
		      const struct gr_options *options, struct gr_summary *summary,
		      struct diag *diag)
{
	struct gr_fault fault = { .struct_size = sizeof(fault), .status = GR_E_ARGUMENT };

	if (!gr_verify(interface_backend(recording->sku->interface), bytes->items, bytes->count,
		       options, summary, &fault))
		return true;
	fault_explain(name, recording, &fault, NULL, diag);
	return false;
}

bool recording_verify(const char *name, const struct recording *recording,
		      const struct gr_options *options, struct gr_summary *summary,
		      struct diag *diag)
{
	byte_array bytes = { 0 };
	bool ok =
		((recording_check(recording, diag) && elf_encode(recording, true, &bytes, diag)) ||
		 diag_wrap(diag, "%s: ", name)) &&
		container_verify(name, recording, &bytes, options, summary, diag);

	ARRAY_FREE(bytes);
	return ok;
}

bool recording_verify_lowered(const char *name, const struct recording *recording,
			      struct diag *diag)
{
	static const struct gr_options uncapped = { .struct_size = sizeof(uncapped),
						    .memory_cap = UINT64_MAX };
	struct recording lowered;

	recording_borrow(&lowered, recording);
	bool ok = (recording_lower(&lowered, diag) || diag_wrap(diag, "%s: ", name)) &&
		  recording_verify(name, &lowered, &uncapped, NULL, diag);

	recording_free_borrowed(&lowered);
	return ok;
}

bool recording_fits_gpu(const char *name, const struct recording *recording,
			const struct gpu_sku *sku, struct diag *diag)
{
	const struct gpu_sku *target = recording->sku;

	if (target == sku && !(recording->cores & ~sku->cores))
		return true;
	if (target->interface != sku->interface || target->shader != sku->shader)
		return diag_fail(diag,
				 "%s: header: made for %s, and %s is of another family; record the "
				 "program again on that GPU [gpu-mismatch]",
				 name, target->name, sku->name);
	diag_set(diag, "%s: header: made for %s, not for this %s:", name, target->name, sku->name);
	if (target != sku)
		diag_set(diag, "%s product id 0x%" PRIx32 " against 0x%" PRIx32 ",", diag->text,
			 recording->product, sku->product);
	if (target->architecture != sku->architecture)
		diag_set(diag, "%s architecture v%u against v%u,", diag->text, target->architecture,
			 sku->architecture);
	if (recording->cores != sku->cores)
		diag_set(diag, "%s cores 0x%" PRIx32 " against 0x%" PRIx32 ",", diag->text,
			 recording->cores, sku->cores);
	return diag_fail(diag, "%s so retarget it with `grpatch --to %s -o NEW %s` [gpu-mismatch]",
			 diag->text, sku->name, name);
}
