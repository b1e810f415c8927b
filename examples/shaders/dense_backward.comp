// An invocation finds the gradient by four inputs.
layout(std430, binding = 0) readonly buffer DY { float dy[]; };
layout(std430, binding = 1) writeonly buffer DX { vec4 dx[]; };
layout(std430, binding = 2) readonly buffer W { vec4 w[]; };

void run(int id)
{
	const int quads = IN_H * IN_W * IN_QUADS;
	int image = id;
	int quad = split(image, quads);
	vec4 sum = vec4(0.0);

	for (int unit = 0; unit < OUT_C; unit++)
		sum += w[WEIGHTS + unit * quads + quad] * dy[image * OUT_C + unit];
	dx[id] = sum * GAIN;
}
