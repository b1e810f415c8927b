// An invocation sends the gradient by four maxima to the first place that holds each. It also takes
// the gradient through the ReLU6 that made x, since it has x at hand.
layout(std430, binding = 0) readonly buffer X { vec4 x[]; };
layout(std430, binding = 1) readonly buffer Y { vec4 y[]; };
layout(std430, binding = 2) readonly buffer DY { vec4 dy[]; };
layout(std430, binding = 3) writeonly buffer DX { vec4 dx[]; };

void run(int id)
{
	int image = id;
	int quad = split(image, OUT_QUADS);
	int left = split(image, OUT_W) * SIZE;
	int top = split(image, OUT_H) * SIZE;
	vec4 largest = y[id];
	vec4 unsent = dy[id] * vec4(greaterThan(largest, vec4(0.0))) *
		      vec4(lessThan(largest, vec4(6.0)));

	for (int i = 0; i < SIZE * SIZE; i++) {
		int at = in_pixel(image, top + i / SIZE, left + i % SIZE) * IN_QUADS + quad;
		vec4 sent = mix(vec4(0.0), unsent, equal(x[at], largest));

		dx[at] = sent;
		unsent -= sent;
	}
}
