#version 450
// Adds to its input, so a missing or repeated invocation shows. Its workgroups take two batches.
layout(local_size_x = 20) in;
layout(std430, binding = 0) buffer Values { float values[]; };

void main()
{
	uvec3 groups = gl_NumWorkGroups, group = gl_WorkGroupID;
	uint number = (group.z * groups.y + group.y) * groups.x + group.x;

	values[number * 20u + gl_LocalInvocationIndex] += float(groups.x + 10u * groups.y + 100u * groups.z);
}
