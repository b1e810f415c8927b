// Softmax, by one workgroup that shares its values.
#version 450
layout(local_size_x = 16) in;
layout(push_constant) uniform Layer { uint inputs; };
layout(std430, binding = 0) readonly buffer X { float x[]; };
layout(std430, binding = 1) writeonly buffer Y { float y[]; };

shared float powers[gl_WorkGroupSize.x];

void main()
{
	uint unit = gl_LocalInvocationID.x;
	float largest = x[0], sum = 0.0;

	for (uint i = 1u; i < inputs; i++)
		largest = max(largest, x[i]);
	powers[unit] = unit < inputs ? exp(x[unit] - largest) : 0.0;
	barrier();
	for (uint i = 0u; i < inputs; i++)
		sum += powers[i];
	if (unit < inputs)
		y[unit] = powers[unit] / sum;
}
