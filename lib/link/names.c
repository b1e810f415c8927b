/* Keeps apart the names of recordings that are to be merged. */
#include <string.h>

#include "link/link.h"
#include "link/merge.h"

size_t stem_length(const char *path)
{
	const char *dot = strrchr(basename(path), '.');

	return dot ? (size_t)(dot - path) : strlen(path);
}

bool port_is_shareable(const struct port *port)
{
	return port->role == GR_ROLE_WEIGHT || port->role == GR_ROLE_STATE;
}

static void qualify(char **name, const char *path)
{
	const char *file = basename(path);
	char *qualified = xasprintf("%.*s.%s", (int)stem_length(file), file, *name);

	free(*name);
	*name = qualified;
}

void qualify_clashes(struct recording *recordings, char *const *paths, size_t count)
{
	ARRAY(struct clash {
		char **name;
		const char *path;
	})
	clashes = { 0 };

	for (size_t i = 0; i < count; i++) {
		ARRAY_FOR_EACH(entry, recordings[i].entries) {
			bool clashes_with_another = false;

			for (size_t j = 0; j < count; j++)
				clashes_with_another |=
					j != i && recording_find_entry(&recordings[j], entry->name);
			if (clashes_with_another && !entry_is_init(entry))
				ARRAY_PUSH(clashes, (struct clash){ &entry->name, paths[i] });
		}
		ARRAY_FOR_EACH(port, recordings[i].ports) {
			bool clashes_with_another = false;

			for (size_t j = 0; j < count; j++) {
				const struct port *other =
					j == i ? NULL
					       : recording_find_port(&recordings[j], port->name);

				clashes_with_another |= other && !(port_is_shareable(port) &&
								   port_is_shareable(other));
			}
			if (clashes_with_another)
				ARRAY_PUSH(clashes, (struct clash){ &port->name, paths[i] });
		}
	}
	ARRAY_FOR_EACH(clash, clashes)
		qualify(clash->name, clash->path);
	ARRAY_FREE(clashes);
}
