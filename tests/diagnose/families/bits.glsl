// Shifts and logic.
void main()
{
	uvec4 a = inputs[ID];
	uint word = a.x * 0x9e3779b9u;
	outputs[ID] = uvec4((word << (a.y & 31u)) | a.z, uint(int(word) >> (a.z & 31u)) ^ a.w,
			    uint(bitCount(word) + findMSB(word)), bitfieldReverse(word) & ~(word >> 3));
}
