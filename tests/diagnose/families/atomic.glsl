// Atomics, in shared and global memory.
shared uint total, largest;
void main()
{
	uvec4 a = inputs[ID];
	if (gl_LocalInvocationID.x == 0u)
		total = largest = 0u;
	outputs[ID] = a;
	barrier();
	atomicAdd(total, a.x);
	atomicMax(largest, a.y);
	barrier();
	atomicAdd(outputs[ID].x, total);
	atomicXor(outputs[ID].y, largest);
}
