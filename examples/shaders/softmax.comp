// An invocation normalises one pixel's channels.
layout(std430, binding = 0) readonly buffer X { float x[]; };
layout(std430, binding = 1) writeonly buffer Y { float y[]; };

void run(int id)
{
	int first = id * IN_C, end = first + IN_C;
	float largest = x[first], total = 0.0;

	for (int i = first + 1; i < end; i++)
		largest = max(largest, x[i]);
	for (int i = first; i < end; i++)
		total += exp(x[i] - largest);
	for (int i = first; i < end; i++)
		y[i] = exp(x[i] - largest) / total;
}
