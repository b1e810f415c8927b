// Adding, multiplying, limiting and rounding floats.
void main()
{
	vec4 a = inputs[ID];
	vec4 b = inputs[(ID + 1u) % COUNT];
	outputs[ID] = vec4(a.x * b.x + a.y, min(a.z, b.z) - max(a.w, b.w), abs(a.x) * -b.y,
			   clamp(a.z * b.w, 0.0, 1.0) + floor(a.y * 8.0) + roundEven(b.x * 4.0));
}
