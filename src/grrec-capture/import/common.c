#include "src/grrec-capture/import/common.h"

#include <inttypes.h>

#include "analysis/split.h"

bool import_first_job(const struct manifest *manifest, size_t job_count, size_t *first,
		      struct diag *diag)
{
	const struct manifest_entry *named =
		manifest ? manifest_first_repeated_entry(manifest) : NULL;

	if (!named || !named->has_first_job)
		return true;
	*first = named->first_job;
	return named->first_job < job_count ||
	       diag_fail(diag, "%s:%u: there is no job %" PRIu64 "; the last is %zu",
			 manifest->name, named->line, named->first_job, job_count - 1);
}

bool import_check_value(const struct port *port, bool dumped, struct diag *diag)
{
	return dumped || port->binding == GR_BY_ADDRESS ||
	       diag_fail(diag, "the trace holds no value for port '%s'; use 'binding: address'",
			 port->name);
}

struct ranges import_unwanted(const struct recording *recording, struct ranges *set)
{
	struct ranges wanted = { 0 }, unwanted = { 0 };

	ARRAY_FOR_EACH(port, recording->ports)
		if (port->role != GR_ROLE_OUTPUT && port->binding != GR_BY_ADDRESS)
			ranges_add_port(&wanted, port);
	ranges_add_difference(&unwanted, set, &wanted);
	ranges_free(&wanted);
	return unwanted;
}

uint64_t import_find_held(const struct recording *recording, struct ranges *set)
{
	ARRAY_FOR_EACH(entry, recording->entries)
		ARRAY_FOR_EACH(action, entry->actions)
			ARRAY_FOR_EACH(extent, action->extents)
				RANGES_FOR_EACH(part, ranges_first_inside, set, extent->address,
						extent->address + extent->size)
					for (uint64_t at = part.start; at < part.end; at++)
						if (extent->bytes[at - extent->address])
							return at;
	return 0;
}

void import_copy_in(const struct recording *recording, struct entry *entry, size_t port)
{
	if (recording->ports.items[port].binding != GR_BY_VALUE)
		entry_add(entry, (struct action){ .opcode = GR_OP_COPY_IN, .port = port });
}

void import_copy_out(struct entry *entry, size_t port)
{
	entry_add(entry, (struct action){ .opcode = GR_OP_COPY_OUT, .port = port });
}
