// An invocation makes four channels of TILE neighbouring pixels, which share each weight it loads.
#if IN_C % 4 == 0
#define CHANNELS vec4
#define TAPS mat4
const int STEPS = IN_QUADS;
#else
#define CHANNELS float
#define TAPS vec4
const int STEPS = IN_C;
#endif

layout(std430, binding = 0) readonly buffer X { CHANNELS x[]; };
layout(std430, binding = 1) writeonly buffer Y { vec4 y[]; };
layout(std430, binding = 2) readonly buffer W { vec4 w[]; };

TAPS load_taps(int index, int quad)
{
#if IN_C % 4 == 0
	int at = WEIGHTS + index * 4 * OUT_QUADS + quad;

	return mat4(w[at], w[at + OUT_QUADS], w[at + 2 * OUT_QUADS], w[at + 3 * OUT_QUADS]);
#else
	return w[WEIGHTS + index * OUT_QUADS + quad];
#endif
}

void run(int id)
{
	int quad = split(id, OUT_QUADS);
	int column = split(id, OUT_W / TILE) * TILE;
	int row = split(id, OUT_H);
	vec4 sums[TILE];

	for (int t = 0; t < TILE; t++)
		sums[t] = vec4(0.0);
	for (int index = 0; index < SIZE * SIZE * STEPS; index++) {
		int tap = index;
		int channel = split(tap, STEPS);
		int left = column * STRIDE - PAD_LEFT + split(tap, SIZE);
		int top = row * STRIDE - PAD_TOP + tap;
		int first = in_pixel(id, top, left) * STEPS + channel;
		TAPS taps = load_taps(index, quad);

		for (int t = 0; t < TILE; t++)
			if (SIZE == 1 || (within(top, IN_H) && within(left + t * STRIDE, IN_W)))
				sums[t] += taps * x[first + t * STRIDE * STEPS];
	}
	vec4 bias = w[BIASES + quad];

	for (int t = 0; t < TILE; t++)
		y[out_pixel(id, row, column + t) * OUT_QUADS + quad] = activate(sums[t], bias);
}
