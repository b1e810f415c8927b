// A dense layer. An invocation makes one output.
#version 450
layout(local_size_x = 16) in;
layout(push_constant) uniform Layer { uint inputs, outputs, first_weight, rectify; };
layout(std430, binding = 0) readonly buffer X { vec4 x[]; };
layout(std430, binding = 1) writeonly buffer Y { float y[]; };
// Each output's weights, and then every bias.
layout(std430, binding = 2) readonly buffer W { vec4 w[]; };

void main()
{
	uint unit = gl_GlobalInvocationID.x, quads = inputs / 4u, first = first_weight / 4u;
	vec4 sum = vec4(0.0);

	if (unit >= outputs)
		return;
	for (uint i = 0u; i < quads; i++)
		sum += w[first + unit * quads + i] * x[i];
	float value = (sum.x + sum.y + sum.z + sum.w) * inversesqrt(float(inputs)) +
		      w[first + outputs * quads + unit / 4u][unit % 4u];

	y[unit] = rectify != 0u ? max(value, 0.0) : value;
}
