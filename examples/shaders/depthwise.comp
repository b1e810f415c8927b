// An invocation makes four channels of one pixel.
layout(std430, binding = 0) readonly buffer X { vec4 x[]; };
layout(std430, binding = 1) writeonly buffer Y { vec4 y[]; };
layout(std430, binding = 2) readonly buffer W { vec4 w[]; };

void run(int id)
{
	int image = id;
	int quad = split(image, OUT_QUADS);
	int left = split(image, OUT_W) * STRIDE - PAD_LEFT;
	int top = split(image, OUT_H) * STRIDE - PAD_TOP;
	vec4 sum = vec4(0.0);

	for (int i = 0; i < SIZE; i++)
		for (int j = 0; j < SIZE; j++)
			if (within(top + i, IN_H) && within(left + j, IN_W))
				sum += w[WEIGHTS + (i * SIZE + j) * IN_QUADS + quad] *
				       x[in_pixel(image, top + i, left + j) * IN_QUADS + quad];
	y[id] = activate(sum, w[BIASES + quad]);
}
