// 16-bit floats.
void main()
{
	vec4 a = inputs[ID];
	mediump vec4 narrow = a, other = inputs[(ID + 1u) % COUNT];
	mediump vec4 sum = narrow * other + narrow.wzyx;
	outputs[ID] = sum + vec4(unpackHalf2x16(packHalf2x16(a.xy)), 0.0, 0.0);
}
