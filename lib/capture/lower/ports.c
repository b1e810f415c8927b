#include "capture/lower/ports.h"

#include <inttypes.h>
#include <string.h>

bool refuse_not_found(const struct runs *runs, const struct forms *forms, struct refusal *refusal)
{
	const char *converted = forms->count == 1 ? ""
				: forms->items[1].type == GR_TYPE_FLOAT16
					? ", rounded to the nearest float16"
					: ", widened to float32";

	return diag_fail(
		refusal->diag,
		"port '%s': not found in GPU memory. Tried its %zu elements, in %zu run%s, in "
		"all that the %s wrote: as they are%s, dense, padded, strided, packed and in "
		"pieces. If their type is not %s, say so in a manifest. If the CPU %s%s",
		forms->tensor->port.name, forms_elements(forms), runs->count,
		runs->count == 1 ? "" : "s", forms->is_input ? "CPU" : "GPU", converted,
		type_names[forms->tensor->port.type],
		forms->is_input ? "changes them first, mark its result with grrec_input()"
				: "computes them, mark what it starts from with grrec_output()",
		capture_recorded_inference(runs->capture)
			? ". What it carries from one inference to the next can't be replayed"
			: "");
}

bool refuse_found_twice(const struct runs *runs, const struct forms *forms, const struct match *one,
			const struct match *other, struct refusal *refusal)
{
	if (forms_size(forms) <= SMALL_TENSOR_SIZE)
		refusal->result = LOWER_AMBIGUOUS;
	return diag_fail(refusal->diag,
			 "port '%s': found twice in GPU memory: at 0x%" PRIx64 " (%s) and at "
			 "0x%" PRIx64 " (%s). Tried %zu run%s, and both places matched in each. If "
			 "the program does keep two copies, add --accept-twice",
			 forms->tensor->port.name, one->port.address,
			 runs_job_name(runs, one->job).text, other->port.address,
			 runs_job_name(runs, other->job).text, runs->count,
			 runs->count == 1 ? "" : "s");
}

bool port_fit_shape(struct port *port, const struct forms *forms, struct refusal *refusal)
{
	if (!forms->tensor->has_shape && !port->rank)
		port->shape[port->rank++] = forms_elements(forms);
	return port_elements(port) == forms_elements(forms) ||
	       diag_fail(refusal->diag,
			 "port '%s': its shape has %" PRIu64
			 " elements, but the program's tensor has %zu",
			 port->name, port_elements(port), forms_elements(forms));
}

void port_take_place(struct port *port, const struct match *match)
{
	port->address = match->port.address;
	port->stored_type = match->port.stored_type;
	port->loop_count = match->port.loop_count;
	memcpy(port->loops, match->port.loops, sizeof(match->port.loops));
}
