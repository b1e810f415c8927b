// Loads from storage and uniform buffers, and an array on the stack.
layout(std140, binding = 0) uniform Constants { uvec4 constants[16]; };
void main()
{
	uvec4 a = inputs[ID];
	uvec4 table[24];
	for (uint i = 0u; i < 24u; i++)
		table[(i + a.x) % 24u] = inputs[(a.y + i) % COUNT] + constants[(a.z + i) % 16u];
	outputs[ID] = table[a.w % 24u];
}
