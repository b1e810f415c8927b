// An invocation reduces four channels of one window.
layout(std430, binding = 0) readonly buffer X { vec4 x[]; };
layout(std430, binding = 1) writeonly buffer Y { vec4 y[]; };

void run(int id)
{
	int image = id;
	int quad = split(image, OUT_QUADS);
	int left = split(image, OUT_W) * SIZE;
	int top = split(image, OUT_H) * SIZE;
	vec4 result = x[in_pixel(image, top, left) * IN_QUADS + quad];

	for (int i = 1; i < SIZE * SIZE; i++) {
		vec4 value = x[in_pixel(image, top + i / SIZE, left + i % SIZE) * IN_QUADS + quad];

		result = AVERAGE ? result + value : max(result, value);
	}
	y[id] = AVERAGE ? result / float(SIZE * SIZE) : result;
}
