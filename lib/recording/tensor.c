#include "recording/tensor.h"

#include <inttypes.h>
#include <stdio.h>

#include "recording/operands.h"

struct tensor_text tensor_describe(const struct port *port)
{
	struct tensor_text out;
	char *next = out.text + sprintf(out.text, "%s[", type_names[port->type]);

	for (size_t i = 0; i < port->rank; i++)
		next += sprintf(next, "%s%" PRIu64, i ? ", " : "", port->shape[i]);
	sprintf(next, "]");
	return out;
}
