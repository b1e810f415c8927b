#include "tests/model/conformance/shader.h"

#include <inttypes.h>

#include "tests/model/conformance/writer.h"

enum {
	MAX_GROUP = 128, /* all that OpenGL ES 3.1 promises */
	STATEMENTS = 3,  /* in each half of main */
	EXPRESSION_DEPTH = 2,
	/* With the other variables, more words than a Mali or a V3D has registers. */
	CROWD_VECTORS = 17
};

static void write_interface(struct writer *writer)
{
	write_text(writer,
		   "struct Record {\nuvec4 quads[2];\nuvec3 triple;\nuint single;\n"
		   "uvec2 pairs[2];\nuint words[4];\nuvec4 texel;\n"
		   "float approximations[%d];\nuint variables[%d];\n};\n"
		   "layout(std430, binding = %d) readonly buffer Inputs {\n"
		   "uint in1[64];\nuvec2 in2[64];\nuvec3 in3[64];\nuvec4 in4[64];\n};\n"
		   "layout(std430, binding = %d) buffer Outputs {\n"
		   "uint counters[%d];\nint extremes[4];\nRecord records[];\n};\n"
		   "layout(std140, binding = 0) uniform Block {\nuvec4 block[%d];\n};\n"
		   "uniform uvec4 constants[%d];\n"
		   "uint id, sum, at, operand;\n",
		   APPROXIMATIONS, MAX_VARIABLES, BINDING_INPUTS, BINDING_OUTPUTS,
		   COUNTER_WORDS - 4, BLOCK_WORDS / 4, UNIFORM_VECTORS);
}

static void write_source_image(struct writer *writer, const struct image_format *format)
{
	write_text(writer,
		   "layout(%s, binding = %d) readonly uniform highp %s source;\n"
		   "uvec4 load_texel(ivec2 place) {\n%s texel = imageLoad(source, place);\n"
		   "return %s;\n}\n",
		   format->name, UNIT_SOURCE, format->image_type, format->texel_type,
		   format->to_bits);
}

static void write_target_image(struct writer *writer, const struct image_format *format)
{
	write_text(writer,
		   "layout(%s, binding = %d) writeonly uniform highp %s target;\n"
		   "void store_texel(uvec4 bits) {\n"
		   "imageStore(target, ivec2(id %% %du, id / %du), %s);\n}\n",
		   format->name, UNIT_TARGET, format->image_type, IMAGE_SIDE, IMAGE_SIDE,
		   format->from_bits);
}

static char *finish(struct writer *writer)
{
	ARRAY_PUSH(writer->text, 0);
	return (char *)writer->text.items;
}

char *shader_for_readback(const struct image_format *format)
{
	struct writer writer = { 0 };

	write_text(&writer, "#version 310 es\nlayout(local_size_x = 1) in;\n");
	write_interface(&writer);
	write_source_image(&writer, format);
	write_text(&writer,
		   "void main() {\nid = gl_WorkGroupID.x;\n"
		   "records[id].texel = load_texel(ivec2(id %% %du, id / %du));\n}\n",
		   IMAGE_SIDE, IMAGE_SIDE);
	return finish(&writer);
}

static void write_shape(struct writer *writer, struct shader *shader)
{
	static const unsigned sides[] = { 1, 1, 1, 1, 2, 2, 3, 4, 4, 5, 7, 8, 16, 33, 64 };
	unsigned size[3], group;

	do {
		group = shader->invocations = 1;
		for (int axis = 0; axis < 3; axis++) {
			size[axis] = sides[writer_pick(writer, COUNT_OF(sides))];
			shader->groups[axis] = 1 + writer_pick(writer, 3);
			group *= size[axis];
			shader->invocations *= size[axis] * shader->groups[axis];
		}
	} while (group > MAX_GROUP || shader->invocations > MAX_INVOCATIONS);
	write_text(writer,
		   "// Dispatched as %u x %u x %u workgroups.\n"
		   "layout(local_size_x = %u, local_size_y = %u, local_size_z = %u) in;\n"
		   "const uint GROUP = %uu;\n",
		   shader->groups[0], shader->groups[1], shader->groups[2], size[0], size[1],
		   size[2], group);
}

/* hi and lo set a value's precision; note folds a value into `sum`. */
static void write_functions(struct writer *writer)
{
	static const char *const folds[] = { "x", "x.x + x.y * 3u", "x.x + x.y * 3u + x.z * 5u",
					     "x.x + x.y * 3u + x.z * 5u + x.w * 7u" };

	for (unsigned width = 1; width <= COUNT_OF(folds); width++) {
		struct place place = { .width = width };

		write_template(
			writer, place,
			"#u hi(#u x) { return x; } mediump #u lo(mediump #u x) { return x; }\n"
			"#i hi(#i x) { return x; } mediump #i lo(mediump #i x) { return x; }\n"
			"#f hi(#f x) { return x; } mediump #f lo(mediump #f x) { return x; }\n"
			"uint fold(#u x) { return ");
		write_text(writer, "%s; }\n", folds[width - 1]);
		write_template(writer, place, "void note(#u x) { sum = sum * 31u + fold(x); }\n");
	}
}

static void declare_variable(struct writer *writer, const struct type *type, unsigned width)
{
	write_text(writer, "%s%s", type->precision, *type->precision ? " " : "");
	write_type(writer, type, width);
	write_text(writer, " v%u;\n", writer->variable_count);
	writer->variables[writer->variable_count++] = (struct variable){ type, width };
}

/* v0 is a uvec4, from which the others get their first values. */
static void declare_variables(struct writer *writer)
{
	unsigned count = 4 + writer_pick(writer, 4);

	declare_variable(writer, &types[0], 4);
	while (writer->variable_count < count) {
		const struct type *type = &types[writer_pick(writer, type_count)];

		if (type->to_bits)
			declare_variable(writer, type, 1 + writer_pick(writer, 4));
	}
}

static unsigned declare_features(struct writer *writer, struct shader *shader)
{
	unsigned features = 0;

	for (unsigned feature = WITH_ARRAYS; feature <= WITH_HELPER; feature <<= 1)
		features |= writer_pick(writer, 3) ? 0 : feature;
	if (features & WITH_ARRAYS)
		write_template(writer, (struct place){ 0 },
			       "const uint LIST = @(3u 5u 8u 20u);\n"
			       "uint list[LIST];\nuvec2 pairs[3];\n");
	if (features & WITH_SHARED)
		write_text(writer, "shared uvec4 tile[GROUP];\nshared uint cells[GROUP];\n"
				   "shared int own[GROUP];\n");
	if (features & WITH_IMAGES) {
		shader->source_format = &image_formats[writer_pick(writer, image_format_count)];
		shader->target_format = &image_formats[writer_pick(writer, image_format_count)];
		write_source_image(writer, shader->source_format);
		write_target_image(writer, shader->target_format);
	}
	return features;
}

static void write_helper(struct writer *writer, struct place place)
{
	place.conditions = (place.conditions & ~(unsigned)WITH_HELPER) | IN_HELPER;
	place.blocks = 1;
	write_text(writer, "uint helper() {\n");
	write_statements(writer, place, 2);
	write_template(writer, place, "return $u;\n}\n");
}

static void write_first_values(struct writer *writer, unsigned features)
{
	unsigned count = writer->variable_count;

	write_template(writer, (struct place){ 0 },
		       "id = gl_WorkGroupID.z * gl_NumWorkGroups.y + gl_WorkGroupID.y;\n"
		       "id = id * gl_NumWorkGroups.x + gl_WorkGroupID.x;\n"
		       "id = id * GROUP + gl_LocalInvocationIndex;\n"
		       "sum = 0u;\nv0 = in4[id & 63u] + (id >> 6) * @x;\n");
	/* Each variable may read only those before it. */
	for (writer->variable_count = 1; writer->variable_count < count; writer->variable_count++) {
		const struct variable *variable = &writer->variables[writer->variable_count];
		const char *from_bits = variable->type->from_bits;

		write_text(writer, "v%u = ", writer->variable_count);
		write_template(writer, (struct place){ .width = variable->width },
			       from_bits ? from_bits : "$u * @x + #u(v0.wzyx)");
		write_text(writer, ";\n");
	}
	if (features & WITH_ARRAYS)
		write_text(writer, "for (uint i = 0u; i < LIST; i++) {\n"
				   "list[i] = v0.x * i + v0.y;\n}\n"
				   "pairs = uvec2[3](v0.xy, v0.zw, v0.wx);\n");
}

/* Values that all stay live around a loop of unknown length, which forces spills. */
static void write_crowd(struct writer *writer, struct place place)
{
	write_text(writer, "uvec4 c0 = v0;\n");
	for (int i = 1; i < CROWD_VECTORS; i++)
		write_text(writer, "uvec4 c%d = c%d.yzwx + v0;\n", i, i - 1);
	write_template(writer, place, "for (uint i = $u & 3u; i < 4u; i++) {\n");
	for (int i = 0; i < CROWD_VECTORS; i++) {
		write_text(writer, "c%d", i);
		write_template(writer, place, " @(+= -= ^=) ");
		write_text(writer, "c%d.wxyz;\n", (i + 1) % CROWD_VECTORS);
	}
	write_text(writer, "}\nnote(c0");
	for (int i = 1; i < CROWD_VECTORS; i++)
		write_text(writer, " %c c%d", i % 2 ? '+' : '^', i);
	write_text(writer, ");\n");
}

static void write_approximations(struct writer *writer, struct shader *shader)
{
	write_text(writer, "records[id].approximations = float[](\n");
	for (int i = 0; i < APPROXIMATIONS; i++) {
		const struct approximation *chosen =
			&approximations[writer_pick(writer, approximation_count)];

		shader->tolerances[i] = chosen->tolerance;
		write_text(writer, "\t");
		write_template(writer, (struct place){ .width = 1 }, chosen->text);
		write_text(writer, "%s // within %g ULP + %g\n",
			   i + 1 < APPROXIMATIONS ? "," : ");", chosen->tolerance.ulps,
			   chosen->tolerance.absolute);
	}
}

static void write_last_values(struct writer *writer, unsigned features)
{
	if (features & WITH_ARRAYS)
		write_text(writer, "for (uint i = 0u; i < LIST; i++) {\nnote(list[i]);\n}\n"
				   "note(pairs[0] + pairs[1] * 3u + pairs[2] * 5u);\n");
	if (features & WITH_IMAGES)
		write_text(writer, "store_texel(v0 + load_texel(ivec2(v0.xy & 15u)));\n");
	for (unsigned i = 0; i < writer->variable_count; i++) {
		const struct variable *variable = &writer->variables[i];
		char *name = xasprintf("v%u", i), *bits = xasprintf(variable->type->to_bits, name);

		write_text(writer, "records[id].variables[%u] = fold(", i);
		write_template(writer, (struct place){ .width = variable->width }, bits);
		write_text(writer, ");\n");
		free(bits);
		free(name);
	}
	write_text(writer, "records[id].variables[%d] = sum;\n", MAX_VARIABLES - 1);
}

static void write_main(struct writer *writer, struct shader *shader, struct place place)
{
	unsigned features = place.conditions;

	write_text(writer, "void main() {\n");
	write_first_values(writer, features);
	place.conditions = features | CONVERGED;
	write_statements(writer, place, STATEMENTS);
	if (!writer_pick(writer, 10))
		write_crowd(writer, place);
	if (!writer_pick(writer, 2))
		write_approximations(writer, shader);
	write_statements(writer, place, STATEMENTS);
	write_last_values(writer, features);
	if (!writer_pick(writer, 4)) {
		place.conditions = features | MAY_RETURN;
		write_template(writer, place,
			       "if ($b) {\nreturn;\n}\n$Srecords[id].single ^= sum + $u;\n");
	}
	write_text(writer, "}\n");
}

struct shader shader_generate(uint64_t seed)
{
	struct writer writer = { .random = seed };
	struct shader shader = { 0 };
	struct place place = { .width = 1, .depth = EXPRESSION_DEPTH };

	write_text(&writer, "#version 310 es\n// Seed %" PRIu64 ".\n", seed);
	write_shape(&writer, &shader);
	write_interface(&writer);
	write_functions(&writer);
	declare_variables(&writer);
	place.conditions = declare_features(&writer, &shader);
	if (place.conditions & WITH_HELPER)
		write_helper(&writer, place);
	write_main(&writer, &shader, place);
	shader.source = finish(&writer);
	return shader;
}
