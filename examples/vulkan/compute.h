/* Vulkan compute without a window. A failed call ends the program, with its name. */
#ifndef EXAMPLES_VULKAN_COMPUTE_H
#define EXAMPLES_VULKAN_COMPUTE_H

#include <vulkan/vulkan.h>

enum {
	COMPUTE_BINDINGS = 3,
	COMPUTE_CONSTANTS = 4,
	COMPUTE_MAX_DISPATCHES = 16
};

struct compute {
	VkPhysicalDevice gpu;
	VkDevice device;
	VkQueue queue;
	VkDescriptorSetLayout set_layout;
	VkPipelineLayout layout;
	VkDescriptorPool sets;
	VkCommandBuffer commands;
	VkFence done;
};

/* Mapped for as long as the program runs. */
struct compute_buffer {
	VkBuffer name;
	void *bytes;
};

/* Takes the first GPU, or a software device if there is none, and begins the command buffer. */
void compute_start(struct compute *compute);
/* Puts all the buffers in one allocation. */
void compute_allocate(const struct compute *compute, size_t count, const size_t *sizes,
		      struct compute_buffer *buffers);
VkPipeline compute_compile(const struct compute *compute, const uint32_t *code, size_t size);
void compute_bind(const struct compute *compute, VkPipeline pipeline,
		  const VkBuffer buffers[COMPUTE_BINDINGS],
		  const uint32_t constants[COMPUTE_CONSTANTS]);
/* Adds a dispatch, whose results later ones and the CPU will see. */
void compute_dispatch(const struct compute *compute, VkPipeline pipeline, uint32_t groups,
		      const VkBuffer buffers[COMPUTE_BINDINGS],
		      const uint32_t constants[COMPUTE_CONSTANTS]);
void compute_end(const struct compute *compute);
/* Runs the commands, and waits for them. */
void compute_run(const struct compute *compute);

#endif
