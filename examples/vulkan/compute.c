#include "examples/vulkan/compute.h"

#include "base/alloc.h"
#include "cli/tool.h"

#define CALL(function, ...) check(#function, function(__VA_ARGS__))
#define INFO(type, name, ...) (&(type){ .sType = VK_STRUCTURE_TYPE_##name, __VA_ARGS__ })

enum {
	MAX_CHOICES = 16
};

static void check(const char *name, VkResult result)
{
	if (result >= VK_SUCCESS)
		return;
	diag_print("%s failed with error %d; is there a Vulkan driver for this GPU?", name, result);
	exit(EXIT_REFUSED);
}

static VkPhysicalDevice choose_gpu(void)
{
	VkPhysicalDevice gpus[MAX_CHOICES];
	uint32_t count = MAX_CHOICES;
	VkInstance instance;

	CALL(vkCreateInstance, INFO(VkInstanceCreateInfo, INSTANCE_CREATE_INFO, .flags = 0), NULL,
	     &instance);
	CALL(vkEnumeratePhysicalDevices, instance, &count, gpus);
	check("vkEnumeratePhysicalDevices", count ? VK_SUCCESS : VK_ERROR_INCOMPATIBLE_DRIVER);
	for (uint32_t i = 0; i < count; i++) {
		VkPhysicalDeviceProperties properties;

		vkGetPhysicalDeviceProperties(gpus[i], &properties);
		if (properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU)
			return gpus[i];
	}
	return gpus[0];
}

static uint32_t choose_queue_family(VkPhysicalDevice gpu)
{
	VkQueueFamilyProperties families[MAX_CHOICES];
	uint32_t count = MAX_CHOICES, family = 0;

	vkGetPhysicalDeviceQueueFamilyProperties(gpu, &count, families);
	while (family + 1 < count && !(families[family].queueFlags & VK_QUEUE_COMPUTE_BIT))
		family++;
	return family;
}

static void make_layouts(struct compute *compute)
{
	VkDescriptorSetLayoutBinding bindings[COMPUTE_BINDINGS];
	VkPushConstantRange constants = { VK_SHADER_STAGE_COMPUTE_BIT, 0,
					  COMPUTE_CONSTANTS * sizeof(uint32_t) };
	VkDescriptorPoolSize room = { VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
				      COMPUTE_BINDINGS * COMPUTE_MAX_DISPATCHES };

	for (uint32_t i = 0; i < COMPUTE_BINDINGS; i++)
		bindings[i] = (VkDescriptorSetLayoutBinding){ i, room.type, 1,
							      VK_SHADER_STAGE_COMPUTE_BIT, NULL };
	CALL(vkCreateDescriptorSetLayout, compute->device,
	     INFO(VkDescriptorSetLayoutCreateInfo, DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
		  .bindingCount = COMPUTE_BINDINGS, .pBindings = bindings),
	     NULL, &compute->set_layout);
	CALL(vkCreatePipelineLayout, compute->device,
	     INFO(VkPipelineLayoutCreateInfo, PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1,
		  .pSetLayouts = &compute->set_layout, .pushConstantRangeCount = 1,
		  .pPushConstantRanges = &constants),
	     NULL, &compute->layout);
	CALL(vkCreateDescriptorPool, compute->device,
	     INFO(VkDescriptorPoolCreateInfo, DESCRIPTOR_POOL_CREATE_INFO,
		  .maxSets = COMPUTE_MAX_DISPATCHES, .poolSizeCount = 1, .pPoolSizes = &room),
	     NULL, &compute->sets);
}

static void begin_commands(struct compute *compute, uint32_t family)
{
	VkCommandPool pool;

	CALL(vkCreateCommandPool, compute->device,
	     INFO(VkCommandPoolCreateInfo, COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = family),
	     NULL, &pool);
	CALL(vkAllocateCommandBuffers, compute->device,
	     INFO(VkCommandBufferAllocateInfo, COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool,
		  .commandBufferCount = 1),
	     &compute->commands);
	CALL(vkBeginCommandBuffer, compute->commands,
	     INFO(VkCommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO, .flags = 0));
}

void compute_start(struct compute *compute)
{
	compute->gpu = choose_gpu();
	uint32_t family = choose_queue_family(compute->gpu);
	const VkDeviceQueueCreateInfo *queue =
		INFO(VkDeviceQueueCreateInfo, DEVICE_QUEUE_CREATE_INFO, .queueFamilyIndex = family,
		     .queueCount = 1, .pQueuePriorities = &(float){ 1 });

	CALL(vkCreateDevice, compute->gpu,
	     INFO(VkDeviceCreateInfo, DEVICE_CREATE_INFO, .queueCreateInfoCount = 1,
		  .pQueueCreateInfos = queue),
	     NULL, &compute->device);
	vkGetDeviceQueue(compute->device, family, 0, &compute->queue);
	CALL(vkCreateFence, compute->device, INFO(VkFenceCreateInfo, FENCE_CREATE_INFO, .flags = 0),
	     NULL, &compute->done);
	make_layouts(compute);
	begin_commands(compute, family);
}

/* Vulkan promises that buffers can have such a type. */
static uint32_t choose_memory_type(VkPhysicalDevice gpu, uint32_t allowed)
{
	const VkMemoryPropertyFlags wanted =
		VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
	VkPhysicalDeviceMemoryProperties memory;
	uint32_t type = 0;

	vkGetPhysicalDeviceMemoryProperties(gpu, &memory);
	while (!(allowed >> type & 1) ||
	       (memory.memoryTypes[type].propertyFlags & wanted) != wanted)
		type++;
	return type;
}

void compute_allocate(const struct compute *compute, size_t count, const size_t *sizes,
		      struct compute_buffer *buffers)
{
	VkDeviceSize *offsets = xcalloc(count, sizeof(*offsets)), size = 0;
	VkMemoryRequirements needs = { 0 };
	VkDeviceMemory memory;
	void *bytes;

	for (size_t i = 0; i < count; i++) {
		CALL(vkCreateBuffer, compute->device,
		     INFO(VkBufferCreateInfo, BUFFER_CREATE_INFO, .size = sizes[i],
			  .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
				   VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
				   VK_BUFFER_USAGE_TRANSFER_DST_BIT),
		     NULL, &buffers[i].name);
		vkGetBufferMemoryRequirements(compute->device, buffers[i].name, &needs);
		offsets[i] = (size + needs.alignment - 1) / needs.alignment * needs.alignment;
		size = offsets[i] + needs.size;
	}
	CALL(vkAllocateMemory, compute->device,
	     INFO(VkMemoryAllocateInfo, MEMORY_ALLOCATE_INFO, .allocationSize = size,
		  .memoryTypeIndex = choose_memory_type(compute->gpu, needs.memoryTypeBits)),
	     NULL, &memory);
	CALL(vkMapMemory, compute->device, memory, 0, VK_WHOLE_SIZE, 0, &bytes);
	for (size_t i = 0; i < count; i++) {
		CALL(vkBindBufferMemory, compute->device, buffers[i].name, memory, offsets[i]);
		buffers[i].bytes = (uint8_t *)bytes + offsets[i];
	}
	free(offsets);
}

VkPipeline compute_compile(const struct compute *compute, const uint32_t *code, size_t size)
{
	VkPipelineShaderStageCreateInfo stage =
		*INFO(VkPipelineShaderStageCreateInfo, PIPELINE_SHADER_STAGE_CREATE_INFO,
		      .stage = VK_SHADER_STAGE_COMPUTE_BIT, .pName = "main");
	VkPipeline pipeline;

	CALL(vkCreateShaderModule, compute->device,
	     INFO(VkShaderModuleCreateInfo, SHADER_MODULE_CREATE_INFO, .codeSize = size,
		  .pCode = code),
	     NULL, &stage.module);
	CALL(vkCreateComputePipelines, compute->device, VK_NULL_HANDLE, 1,
	     INFO(VkComputePipelineCreateInfo, COMPUTE_PIPELINE_CREATE_INFO, .stage = stage,
		  .layout = compute->layout),
	     NULL, &pipeline);
	return pipeline;
}

static VkDescriptorSet describe(const struct compute *compute, const VkBuffer *buffers)
{
	VkDescriptorBufferInfo wholes[COMPUTE_BINDINGS];
	VkDescriptorSet set;

	for (size_t i = 0; i < COMPUTE_BINDINGS; i++)
		wholes[i] = (VkDescriptorBufferInfo){ buffers[i], 0, VK_WHOLE_SIZE };
	CALL(vkAllocateDescriptorSets, compute->device,
	     INFO(VkDescriptorSetAllocateInfo, DESCRIPTOR_SET_ALLOCATE_INFO,
		  .descriptorPool = compute->sets, .descriptorSetCount = 1,
		  .pSetLayouts = &compute->set_layout),
	     &set);
	for (uint32_t i = 0; i < COMPUTE_BINDINGS; i++)
		vkUpdateDescriptorSets(compute->device, 1,
				       INFO(VkWriteDescriptorSet, WRITE_DESCRIPTOR_SET,
					    .dstSet = set, .dstBinding = i, .descriptorCount = 1,
					    .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
					    .pBufferInfo = &wholes[i]),
				       0, NULL);
	return set;
}

void compute_bind(const struct compute *compute, VkPipeline pipeline,
		  const VkBuffer buffers[COMPUTE_BINDINGS],
		  const uint32_t constants[COMPUTE_CONSTANTS])
{
	VkDescriptorSet set = describe(compute, buffers);

	vkCmdBindPipeline(compute->commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
	vkCmdBindDescriptorSets(compute->commands, VK_PIPELINE_BIND_POINT_COMPUTE, compute->layout,
				0, 1, &set, 0, NULL);
	vkCmdPushConstants(compute->commands, compute->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
			   COMPUTE_CONSTANTS * sizeof(uint32_t), constants);
}

void compute_dispatch(const struct compute *compute, VkPipeline pipeline, uint32_t groups,
		      const VkBuffer buffers[COMPUTE_BINDINGS],
		      const uint32_t constants[COMPUTE_CONSTANTS])
{
	const VkMemoryBarrier *barrier =
		INFO(VkMemoryBarrier, MEMORY_BARRIER, .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT,
		     .dstAccessMask = VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_HOST_READ_BIT);

	compute_bind(compute, pipeline, buffers, constants);
	vkCmdDispatch(compute->commands, groups, 1, 1);
	vkCmdPipelineBarrier(compute->commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
			     VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0,
			     1, barrier, 0, NULL, 0, NULL);
}

void compute_end(const struct compute *compute)
{
	CALL(vkEndCommandBuffer, compute->commands);
}

void compute_run(const struct compute *compute)
{
	CALL(vkQueueSubmit, compute->queue, 1,
	     INFO(VkSubmitInfo, SUBMIT_INFO, .commandBufferCount = 1,
		  .pCommandBuffers = &compute->commands),
	     compute->done);
	CALL(vkWaitForFences, compute->device, 1, &compute->done, VK_TRUE, UINT64_MAX);
	CALL(vkResetFences, compute->device, 1, &compute->done);
}
