// Comparisons, selections, and loops on which threads disagree.
void main()
{
	uvec4 a = inputs[ID];
	uvec4 state = a;
	for (uint i = 0u; i < (a.x & 15u); i++) {
		if (state.y > state.z)
			state.y -= state.z / 2u;
		else if (float(state.w) < float(i) * 9.5)
			break;
		state = state.yzwx + (int(state.x) < 64 ? 3u : 1u);
	}
	outputs[ID] = state;
}
