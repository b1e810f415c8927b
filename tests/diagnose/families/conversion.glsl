// Conversions between floats and integers, and packing.
void main()
{
	vec4 a = inputs[ID];
	outputs[ID] = vec4(float(int(a.x * 100.0)), float(uint(abs(a.y) * 100.0)),
			   unpackUnorm4x8(packUnorm4x8(a)).z, unpackSnorm2x16(packSnorm2x16(a.zw)).y);
}
