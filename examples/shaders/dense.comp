// An invocation makes one output.
layout(std430, binding = 0) readonly buffer X { vec4 x[]; };
layout(std430, binding = 1) writeonly buffer Y { float y[]; };
layout(std430, binding = 2) readonly buffer W { vec4 w[]; };

void run(int id)
{
	const int quads = IN_H * IN_W * IN_QUADS;
	int image = id;
	int unit = split(image, OUT_C);
	vec4 sum = vec4(0.0);

	for (int i = 0; i < quads; i++)
		sum += w[WEIGHTS + unit * quads + i] * x[image * quads + i];
	vec4 biases = w[BIASES + unit / 4];

	y[id] = (sum.x + sum.y + sum.z + sum.w) * GAIN + biases[unit % 4] * BIAS_GAIN;
}
