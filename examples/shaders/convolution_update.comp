// An invocation updates four weights. It adds the shares in order, so every run rounds alike.
layout(std430, binding = 0) readonly buffer Shares { vec4 shares[]; };
layout(std430, binding = 1) buffer W { vec4 w[]; };

void run(int id)
{
	vec4 sum = vec4(0.0);

	for (int image = 0; image < BATCH; image++)
		sum += shares[image * INVOCATIONS + id];
	w[WEIGHTS + id] -= RATE * sum;
}
