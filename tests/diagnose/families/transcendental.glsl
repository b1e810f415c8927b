// Division, roots, exponentials, logarithms and sines.
void main()
{
	vec4 a = inputs[ID];
	float positive = abs(a.w) + 0.5;
	outputs[ID] = vec4(sin(a.x) + cos(a.y), exp(a.z) - log(positive), a.x / positive,
			   sqrt(positive) + inversesqrt(positive));
}
