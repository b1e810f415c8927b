// An invocation updates four weights, or four biases.
layout(std430, binding = 0) readonly buffer X { vec4 x[]; };
layout(std430, binding = 1) readonly buffer DY { float dy[]; };
layout(std430, binding = 2) buffer W { vec4 w[]; };

void run(int id)
{
	const int quads = IN_H * IN_W * IN_QUADS;
	int unit = id;
	int quad = split(unit, quads);
	vec4 sum = vec4(0.0);

	if (unit < OUT_C) {
		for (int image = 0; image < BATCH; image++)
			sum += x[image * quads + quad] * dy[image * OUT_C + unit];
		sum *= GAIN;
	} else {
		unit = (WEIGHTS + id - BIASES) * 4;
		for (int image = 0; image < BATCH; image++)
			for (int i = 0; i < 4; i++)
				if (unit + i < OUT_C)
					sum[i] += dy[image * OUT_C + unit + i];
		sum *= BIAS_GAIN;
	}
	w[WEIGHTS + id] -= RATE * sum;
}
