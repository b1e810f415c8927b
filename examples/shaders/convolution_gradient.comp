// An invocation finds one image's share of the gradient by a row of taps, for four filters.
// A share is laid out like the layer's weights and biases.
layout(std430, binding = 0) readonly buffer X { float x[]; };
layout(std430, binding = 1) readonly buffer DY { vec4 dy[]; };
layout(std430, binding = 2) writeonly buffer Shares { vec4 shares[]; };

void run(int id)
{
	int quad = split(id, OUT_QUADS);
	int channel = split(id, IN_C);
	int i = split(id, SIZE);
	vec4 sums[SIZE], bias_sum = vec4(0.0);

	for (int j = 0; j < SIZE; j++)
		sums[j] = vec4(0.0);
	for (int pixel = 0; pixel < OUT_H * OUT_W; pixel++) {
		int row = pixel;
		int left = split(row, OUT_W) * STRIDE - PAD_LEFT;
		int top = row * STRIDE - PAD_TOP + i;
		vec4 gradient = dy[(id * OUT_H * OUT_W + pixel) * OUT_QUADS + quad];

		bias_sum += gradient;
		for (int j = 0; j < SIZE; j++)
			if (within(top, IN_H) && within(left + j, IN_W))
				sums[j] += gradient * x[in_pixel(id, top, left + j) * IN_C + channel];
	}
	int first = id * (BIASES - WEIGHTS + OUT_QUADS) + quad;

	for (int j = 0; j < SIZE; j++)
		shares[first + ((i * SIZE + j) * IN_C + channel) * OUT_QUADS] = sums[j] * GAIN;
	if (i == 0 && channel == 0)
		shares[first + BIASES - WEIGHTS] = bias_sum * BIAS_GAIN;
}
