/* The sizes of ports, and what makes one well formed. */
#include <inttypes.h>

#include "recording/domain.h"
#include "recording/element.h"
#include "recording/operands.h"

static uint64_t multiply(uint64_t a, uint64_t b)
{
	uint64_t product;

	return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

size_t type_size(enum gr_type type)
{
	static const uint8_t sizes[] = { GR_TYPE_SIZES };

	_Static_assert(COUNT_OF(sizes) == LAST_TYPE + 1, "LAST_TYPE is libgr's last type");
	return sizes[type];
}

uint64_t port_elements(const struct port *port)
{
	uint64_t elements = 1;

	for (size_t i = 0; i < port->rank; i++)
		elements = multiply(elements, port->shape[i]);
	return elements;
}

uint64_t port_size(const struct port *port)
{
	return multiply(port_elements(port), type_size(port->type));
}

uint64_t port_span(const struct port *port)
{
	uint64_t span = type_size(port->stored_type);

	if (!port->loop_count)
		return multiply(span, port_elements(port));
	for (size_t i = 0; i < port->loop_count; i++)
		if (__builtin_add_overflow(
			    span, multiply(port->loops[i].count - 1, port->loops[i].stride), &span))
			return UINT64_MAX;
	return span;
}

uint64_t port_element_offset(const struct port *port, uint64_t element)
{
	uint64_t offset = 0;

	if (!port->loop_count)
		return element * type_size(port->stored_type);
	for (size_t i = port->loop_count; i--; element /= port->loops[i].count)
		offset += element % port->loops[i].count * port->loops[i].stride;
	return offset;
}

/*
 * libgr checks a container's ports again. The tools cannot wait for that, since they size buffers
 * by the ports of manifests, XML and objects, which libgr never reads.
 */
static bool check_layout(const struct port *port, struct diag *diag)
{
	uint64_t room = 1;

	if (!port_elements(port))
		return diag_fail(diag, "its shape has no elements");
	if (port_size(port) > GR_MAX_PORT_SIZE)
		return diag_fail(diag, "it is larger than the limit of 4 GiB");
	if (port->stored_type != port->type &&
	    !(type_is_float(port->stored_type) && type_is_float(port->type)))
		return diag_fail(diag,
				 "%s cannot be stored as %s; only float32 and float16 convert",
				 type_names[port->type], type_names[port->stored_type]);
	for (size_t i = 0; i < port->loop_count; i++) {
		room = multiply(room, port->loops[i].count);
		if (port->loops[i].stride > GR_MAX_PORT_SIZE || room > GR_MAX_PORT_SIZE)
			return diag_fail(diag, "its layout is larger than the limit of 4 GiB");
	}
	if (port->loop_count && room < port_elements(port))
		return diag_fail(diag,
				 "its layout has room for %" PRIu64 " of its %" PRIu64 " elements",
				 room, port_elements(port));
	return true;
}

static bool check_overwritten(const struct port *port, struct diag *diag)
{
	return !port->is_overwritten || port->role == GR_ROLE_OUTPUT ||
	       diag_fail(diag, "only an output can be marked as overwritten");
}

bool port_check(const struct port *port, struct diag *diag)
{
	return name_check("port", port->name, diag) &&
	       ((check_layout(port, diag) && image_settings_check(port, diag) &&
		 domain_check(port, diag) && check_overwritten(port, diag)) ||
		diag_at(diag, "port '%s'", port->name));
}
