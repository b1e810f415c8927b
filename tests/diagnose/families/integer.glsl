// Integer sums, products and quotients.
void main()
{
	uvec4 a = inputs[ID];
	uint high, low;
	umulExtended(a.x * 0x9e3779b9u, a.y * 0x85ebca6bu, high, low);
	outputs[ID] = uvec4(a.x + a.y - a.z, high ^ low, min(a.z, a.w) * a.x,
			    uint(abs(int(a.y) - int(a.w))) + a.z * 1000u / (a.x + 1u));
}
