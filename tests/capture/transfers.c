/*
 * transfers INPUT OUTPUT [image | declared]
 * Moves its data as Vulkan frameworks do: through staging buffers, by copies and fills, among many
 * buffers in one large allocation. With `image`, it also clears an image, which takes a graphics
 * job. With `declared`, it declares its tensors in the staging buffer.
 */
#include <string.h>

#include "base/file.h"
#include "base/output.h"
#include "examples/vulkan/compute.h"
#include "examples/vulkan/softmax.h"
#include "grrec.h"

enum {
	CLASSES = 16,
	SIZE = CLASSES * sizeof(float),
	/* Enough pixels for several supertiles, and for more than one job. */
	LARGE = 1028 * 1028 + 4,
	ODD = 7,
	QUARTER = 0x3e800000 /* as a float */
};

enum {
	SCORES,
	FIRST,
	SECOND,
	THIRD,
	UNUSED,
	BUFFER_COUNT
};

static struct compute compute;

static void wait_for_all(void)
{
	const VkMemoryBarrier barrier = { VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL,
					  VK_ACCESS_MEMORY_WRITE_BIT,
					  VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT };

	vkCmdPipelineBarrier(compute.commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
			     VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
			     &barrier, 0, NULL, 0, NULL);
}

static void copy(struct compute_buffer from, struct compute_buffer to, VkBufferCopy range)
{
	vkCmdCopyBuffer(compute.commands, from.name, to.name, 1, &range);
	wait_for_all();
}

static void fill(struct compute_buffer buffer, VkDeviceSize offset, VkDeviceSize size)
{
	vkCmdFillBuffer(compute.commands, buffer.name, offset, size, QUARTER);
	wait_for_all();
}

static void softmax(VkPipeline pipeline, struct compute_buffer from, struct compute_buffer to)
{
	compute_dispatch(&compute, pipeline, 1, (VkBuffer[]){ from.name, to.name, to.name },
			 (uint32_t[COMPUTE_CONSTANTS]){ CLASSES });
	wait_for_all();
}

static void clear_image(void)
{
	const VkImageCreateInfo info = { VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
					 .imageType = VK_IMAGE_TYPE_2D,
					 .format = VK_FORMAT_R8G8B8A8_UINT,
					 .extent = { CLASSES, CLASSES, 1 },
					 .mipLevels = 1,
					 .arrayLayers = 1,
					 .samples = VK_SAMPLE_COUNT_1_BIT,
					 .usage = VK_IMAGE_USAGE_TRANSFER_DST_BIT };
	const VkMemoryAllocateInfo room = { VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
					    .allocationSize = LARGE };
	VkDeviceMemory memory;
	VkImage image;

	if (vkCreateImage(compute.device, &info, NULL, &image) ||
	    vkAllocateMemory(compute.device, &room, NULL, &memory) ||
	    vkBindImageMemory(compute.device, image, memory, 0))
		abort();
	vkCmdClearColorImage(compute.commands, image, VK_IMAGE_LAYOUT_GENERAL,
			     &(VkClearColorValue){ { 0 } }, 1,
			     &(VkImageSubresourceRange){ VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1 });
}

static void add_commands(struct compute_buffer staging)
{
	VkPipeline pipeline = compute_compile(&compute, softmax_code, sizeof(softmax_code));
	struct compute_buffer buffers[BUFFER_COUNT], apart[2];

	compute_allocate(&compute, BUFFER_COUNT, (size_t[]){ SIZE, SIZE, SIZE, SIZE, LARGE },
			 buffers);
	compute_allocate(&compute, COUNT_OF(apart), (size_t[]){ LARGE, LARGE }, apart);
	copy(staging, buffers[SCORES], (VkBufferCopy){ .size = SIZE });
	softmax(pipeline, buffers[SCORES], buffers[FIRST]);
	/* Pieces of one, two and four bytes a pixel. The last ends a large fill and a large copy.
	 */
	copy(buffers[FIRST], buffers[SECOND], (VkBufferCopy){ 0, SIZE / 2, ODD });
	copy(buffers[FIRST], buffers[SECOND], (VkBufferCopy){ ODD, SIZE / 2 + ODD, ODD });
	copy(buffers[FIRST], buffers[SECOND],
	     (VkBufferCopy){ 2 * ODD, SIZE / 2 + 2 * ODD, SIZE / 2 - 2 * ODD });
	fill(apart[0], 0, LARGE);
	copy(buffers[FIRST], apart[0], (VkBufferCopy){ SIZE / 2, LARGE - SIZE / 2, SIZE / 4 });
	copy(apart[0], apart[1], (VkBufferCopy){ .size = LARGE });
	copy(apart[1], buffers[SECOND], (VkBufferCopy){ LARGE - SIZE / 2, 0, SIZE / 2 });
	vkCmdUpdateBuffer(compute.commands, buffers[SECOND].name, SIZE - sizeof(float),
			  sizeof(float), &(float){ -1 });
	wait_for_all();
	softmax(pipeline, buffers[SECOND], buffers[THIRD]);
	copy(buffers[THIRD], staging, (VkBufferCopy){ .size = SIZE });
}

int main(int argc, char **argv)
{
	bool declares = argc > 3 && !strcmp(argv[3], "declared");
	struct compute_buffer staging;
	byte_array input;
	struct diag diag;

	if (argc < 3 || !file_read(argv[1], SIZE, &input, &diag) || input.count != SIZE)
		return EXIT_FAILURE;
	compute_start(&compute);
	compute_allocate(&compute, 1, (size_t[]){ SIZE }, &staging);
	memcpy(staging.bytes, input.items, SIZE);
	ARRAY_FREE(input);
	if (declares)
		grrec_input_at("x", staging.bytes, SIZE);
	else if (argc > 3)
		clear_image();
	add_commands(staging);
	compute_end(&compute);
	compute_run(&compute);
	if (declares)
		grrec_output_at("y", staging.bytes, SIZE);
	return file_write(argv[2], staging.bytes, SIZE, &diag) ? EXIT_SUCCESS : EXIT_FAILURE;
}
