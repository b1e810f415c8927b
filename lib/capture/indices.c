#include "capture/indices.h"

#include "analysis/index_domain.h"
#include "recording/domain.h"

bool capture_narrow_to_indices(struct capture *capture, const struct lowered *lowered,
			       struct diag *diag)
{
	/* The check replays magic values too, so the domains go to a copy of the ports. */
	struct recording copy = lowered->recording;
	size_t count = copy.ports.count;
	byte_array *samples = xcalloc(count, sizeof(*samples));

	copy.ports.items = xcalloc(count, sizeof(struct port));
	for (size_t i = 0; i < count; i++) {
		const struct port *port = &lowered->recording.ports.items[i];
		const byte_array *value = &capture_user_run(capture)->values.items[i].in;

		copy.ports.items[i] = *port;
		if (tensor_is_in(&capture->tensors.items[i]) &&
		    !tensor_is_constant(&capture->tensors.items[i]))
			samples[i] = (byte_array){ .items = (uint8_t *)last_part(port, value),
						   .count = port_size(port) };
	}
	bool ok = index_domains_find(&copy, &lowered->footprints, samples, diag);

	for (size_t i = 0; i < count; i++)
		domain_intersect(&capture->tensors.items[i].port.domain,
				 &copy.ports.items[i].domain);
	free(copy.ports.items);
	free(samples);
	return ok;
}
