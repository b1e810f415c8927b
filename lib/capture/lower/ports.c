#include "capture/lower/ports.h"

#include <inttypes.h>
#include <string.h>

#include "base/round.h"
#include "recording/operands.h"

enum {
	STAGING_ALIGNMENT = 64
};

uint64_t take_staging(struct plan *plan, uint64_t size)
{
	uint64_t address = plan->staging_end;

	plan->staging_end += round_up(size, STAGING_ALIGNMENT);
	return address;
}

static size_t element_count(const struct placement *placement)
{
	return placement->size / type_size(placement->tensor->port.type);
}

bool not_found(struct plan *plan, const struct placement *placement, bool in)
{
	const struct forms *forms = in ? &placement->in : &placement->out;
	const char *converted = forms->count == 1 ? ""
				: forms->items[1].type == GR_TYPE_FLOAT16
					? ", rounded to the nearest float16"
					: ", widened to float32";

	return diag_fail(
		plan->diag,
		"port '%s': not found in GPU memory. Tried its %zu elements, in %zu run%s, in "
		"all that the %s wrote: as they are%s, dense, padded, strided, packed and in "
		"pieces. If their type is not %s, say so in a manifest. If the CPU %s%s",
		placement->tensor->port.name, element_count(placement), plan->run_count,
		plan->run_count == 1 ? "" : "s", in ? "CPU" : "GPU", converted,
		type_names[placement->tensor->port.type],
		in ? "changes them first, mark its result with grrec_input()"
		   : "computes them, mark what it starts from with grrec_output()",
		capture_recorded_inference(plan->capture)
			? ". What it carries from one inference to the next can't be replayed"
			: "");
}

bool found_twice(struct plan *plan, const struct placement *placement, const struct match *one,
		 const struct match *other)
{
	if (placement->size <= SMALL_TENSOR_SIZE)
		plan->failure = LOWER_AMBIGUOUS;
	return diag_fail(plan->diag,
			 "port '%s': found twice in GPU memory: at 0x%" PRIx64 " (%s) and at "
			 "0x%" PRIx64 " (%s). Tried %zu run%s, and both places matched in each. If "
			 "the program does keep two copies, add --accept-twice",
			 placement->tensor->port.name, one->port.address,
			 plan_job_name(plan, one->job).text, other->port.address,
			 plan_job_name(plan, other->job).text, plan->run_count,
			 plan->run_count == 1 ? "" : "s");
}

bool found_everywhere(struct plan *plan, const struct placement *placement)
{
	plan->failure = LOWER_AMBIGUOUS;
	return diag_fail(
		plan->diag,
		"port '%s': found in too many places to tell which is its own. Tried %zu runs, "
		"but its values hardly differ between them; set the inputs' range in a manifest",
		placement->tensor->port.name, plan->run_count);
}

bool take_last_part(const struct plan *plan, struct placement *placement)
{
	size_t parts = plan->capture->warm_up + 1;
	bool can = parts > 1 && element_count(placement) % parts == 0 &&
		   placement->tensor->port.role != GR_ROLE_WEIGHT &&
		   placement->tensor->port.role != GR_ROLE_STATE &&
		   (placement->tensor->in_path || placement->tensor->out_path);

	if (can)
		placement->size /= parts;
	return can;
}

bool set_shape(struct plan *plan, const struct placement *placement)
{
	struct port *port = placement->port;

	if (!placement->tensor->has_shape && !port->rank)
		port->shape[port->rank++] = element_count(placement);
	return port_elements(port) == element_count(placement) ||
	       diag_fail(plan->diag,
			 "port '%s': its shape has %" PRIu64
			 " elements, but the program's tensor has %zu",
			 port->name, port_elements(port), element_count(placement));
}

void set_place(struct placement *placement, const struct match *match)
{
	placement->buffer = match->buffer;
	placement->port->address = match->port.address;
	placement->port->stored_type = match->port.stored_type;
	placement->port->loop_count = match->port.loop_count;
	memcpy(placement->port->loops, match->port.loops, sizeof(match->port.loops));
}

uint64_t port_index(const struct plan *plan, const struct placement *placement)
{
	return (uint64_t)(placement - plan->placements.items);
}
