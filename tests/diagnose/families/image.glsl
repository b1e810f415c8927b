// Stores to an image, and loads from it.
layout(r32f, binding = 0) coherent uniform highp image2D scratch;
void main()
{
	vec4 a = inputs[ID];
	ivec2 place = ivec2(ID % 16u, ID / 16u);
	imageStore(scratch, place, vec4(a.x));
	memoryBarrierImage();
	outputs[ID] = imageLoad(scratch, place) + a.yzwx;
}
