/*
 * Mesa's Vulkan driver signals a fence, or carries out a last barrier, with a graphics job that
 * does nothing. Jobs here run one at a time, so it can be left out once it is known for what it is.
 */
#include "cli/bytes.h"
#include "drm/v3d/v3d.h"

#define PACKET(name) [V3D_PACKET_##name] = V3D_PACKET_SIZE_##name

/* Of the packets that touch none of the program's memory; 0 for any other. */
static const uint8_t harmless_sizes[UINT8_MAX + 1] = {
	PACKET(FLUSH),        PACKET(START_BINNING),   PACKET(END_RENDERING),
	PACKET(RETURN),       PACKET(FLUSH_VCD_CACHE), PACKET(TILE_LIST),
	PACKET(BINNED_LIST),  PACKET(SUPERTILE),       PACKET(END_LOADS),
	PACKET(END_TILE),     PACKET(STORE),           PACKET(LAYERS),
	PACKET(BINNING_MODE), PACKET(RENDERING_MODE),  PACKET(SUPERTILE_MODE),
	PACKET(BINNED_LISTS), PACKET(THIS_TILE),       PACKET(BLOCK_SIZE),
};

static const uint8_t *find_list(const drm_buffer_list *buffers, struct v3d_list_range range)
{
	ARRAY_FOR_EACH(listed, *buffers) {
		const struct drm_buffer *buffer = *listed;

		if (range.start <= range.end && range_within(range.start - buffer->address,
							     range.end - range.start, buffer->size))
			return buffer->bytes + (range.start - buffer->address);
	}
	return NULL;
}

/* The list may name one other, to be run for each tile, if `tile_list` is there to take it. */
static bool is_harmless(const drm_buffer_list *buffers, struct v3d_list_range range,
			struct v3d_list_range *tile_list)
{
	const uint8_t *packet = find_list(buffers, range);

	for (uint32_t left = range.end - range.start; left;) {
		uint8_t code = packet ? *packet : 0, size = harmless_sizes[code];

		if (!size || size > left)
			return false;
		if (code == V3D_PACKET_STORE &&
		    GPU_BITS(packet[1], V3D_STORE_BUFFER) != V3D_STORE_BUFFER_NONE)
			return false;
		if (code == V3D_PACKET_TILE_LIST) {
			if (!tile_list || tile_list->end)
				return false;
			tile_list->start = (uint32_t)load_le(packet + 1, sizeof(uint32_t));
			tile_list->end =
				(uint32_t)load_le(packet + 1 + sizeof(uint32_t), sizeof(uint32_t));
		}
		packet += size;
		left -= size;
	}
	return true;
}

bool v3d_lists_do_nothing(const drm_buffer_list *buffers, const struct v3d_submit_lists *job)
{
	struct v3d_list_range tile_list = { 0 };

	return is_harmless(buffers, job->binning, NULL) &&
	       is_harmless(buffers, job->rendering, &tile_list) &&
	       is_harmless(buffers, tile_list, NULL);
}
