// Fetches and samples from a texture.
layout(binding = 0) uniform highp sampler2D pattern;
void main()
{
	vec4 a = inputs[ID];
	outputs[ID] = texelFetch(pattern, ivec2(ID % 16u, ID / 16u), 0) * a.x +
		      textureLod(pattern, (vec2(ID / 8u, ID % 8u) + 0.5) / vec2(16.0, 8.0), 0.0);
}
