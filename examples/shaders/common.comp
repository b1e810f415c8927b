// Precedes every shader, after the layer's sizes. Tensors are [image][row][column][channel].
layout(local_size_x = GROUP_SIZE) in;

// Channels in groups of four, as a vec4 holds them.
const int IN_QUADS = IN_C / 4;
const int OUT_QUADS = OUT_C / 4;

void run(int id);

void main()
{
	int id = int(gl_GlobalInvocationID.x);

	if (id < INVOCATIONS)
		run(id);
}

// Takes the fastest-varying coordinate off an index.
int split(inout int index, int extent)
{
	int rest = int(uint(index) / uint(extent));
	int coordinate = index - rest * extent;

	index = rest;
	return coordinate;
}

bool within(int coordinate, int extent)
{
	return uint(coordinate) < uint(extent);
}

int in_pixel(int image, int row, int column)
{
	return (image * IN_H + row) * IN_W + column;
}

int out_pixel(int image, int row, int column)
{
	return (image * OUT_H + row) * OUT_W + column;
}

vec4 activate(vec4 sum, vec4 bias)
{
	return clamp(sum * GAIN + bias * BIAS_GAIN, 0.0, 6.0);
}
