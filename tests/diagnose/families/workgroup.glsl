// Shared memory, and a barrier between its threads.
shared uvec4 staged[32];
void main()
{
	uvec4 a = inputs[ID];
	uint own = gl_LocalInvocationID.x;
	staged[own] = a;
	barrier();
	outputs[ID] = staged[31u - own] + staged[(own + 1u) % 32u] + gl_WorkGroupID.x;
}
