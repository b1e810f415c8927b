/* With strict caches, a V3D job needs every one of the nano driver's flushes. */
#include <string.h>

#include "base/file.h"
#include "gpu/interface/v3d/v3d.h"
#include "recording/file.h"
#include "recording/mappings.h"
#include "tests/gr/suites.h"

/* The job of lookup.xml gives table[in], and the table counts up from FIRST_VALUE. */
enum {
	ELEMENTS = 128,
	TABLE = 0x80000,
	FIRST_VALUE = 100,
	LARGEST_FILE = 1 << 16
};

static struct rig rig;

/* What is left out of a second run, with in = 2 and the table moved by 4; the first gave 101. */
static const struct omission {
	uint32_t reg, value;
	unsigned syncs; /* a bit for each enum gr_sync */
	uint32_t result;
} omissions[] = {
	{ GR_NONE, 0, 0, FIRST_VALUE + 2 + 4 },
	{ GR_NONE, 0, 1U << GR_SYNC_FOR_GPU, FIRST_VALUE + 1 },
	{ GR_NONE, 0, 1U << GR_SYNC_FOR_CPU, FIRST_VALUE + 1 },
	{ V3D_CTL_L2TCACTL, V3D_L2TCACTL_L2TFLS, 0, FIRST_VALUE + 1 },
	{ V3D_CTL_SLCACTL, V3D_SLCACTL_ALL_FIELDS, 0, FIRST_VALUE + 2 }, /* stale uniforms */
	{ V3D_CTL_L2TCACTL, V3D_L2TCACTL_CLEAN, 0, FIRST_VALUE + 1 },
	{ V3D_CTL_L2TCACTL, V3D_L2TCACTL_TMUWCF, 0, FIRST_VALUE + 1 },
}, *omitted;

static void write_most(void *context, unsigned group, uint32_t offset, uint32_t value)
{
	if (group != GR_REGISTER_GROUP(omitted->reg) ||
	    offset != GR_REGISTER_OFFSET(omitted->reg) || value != omitted->value)
		rig.platform.callbacks.write(context, group, offset, value);
}

static void sync_most(void *context, void *cpu, size_t size, enum gr_sync direction)
{
	if (!(omitted->syncs >> direction & 1))
		rig.platform.callbacks.sync(context, cpu, size, direction);
}

static void insert(byte_array *xml, const char *before, const char *text)
{
	const char *old = (char *)xml->items, *place = strstr(old, before);

	ck_assert_ptr_nonnull(place);
	char *joined = xasprintf("%.*s%s%s", (int)(place - old), old, text, place);

	ARRAY_FREE(*xml);
	*xml = (byte_array){ (uint8_t *)joined, strlen(joined), strlen(joined) };
}

/* With one more port: the uniform that holds the table's address. */
static void read_lookup(struct recording *recording)
{
	char *path = xasprintf("%s/tests/support/lookup.xml", getenv("top_srcdir"));
	struct diag diag;
	byte_array xml;

	ck_assert_msg(file_read(path, LARGEST_FILE, &xml, &diag), "%s", diag_message(&diag).text);
	insert(&xml, "<port ",
	       "<port name='table' role='input' type='uint32' shape='1' address='0x40004'/>");
	insert(&xml, "<copy-in ", "<copy-in port='table'/>");
	ck_assert_msg(recording_parse(path, &xml, recording, &diag) &&
			      recording_make_container(recording, &diag),
		      "%s", diag_message(&diag).text);
	ARRAY_FREE(xml);
	free(path);
}

static uint32_t look_up(uint32_t index, uint32_t table)
{
	uint32_t in[ELEMENTS] = { index }, out[ELEMENTS];

	gr_bind_input(rig.gr, gr_find_port(rig.gr, "table"), &table, sizeof(table));
	gr_bind_input(rig.gr, gr_find_port(rig.gr, "in"), in, sizeof(in));
	gr_bind_output(rig.gr, gr_find_port(rig.gr, "out"), out, sizeof(out));
	ck_assert_int_eq(gr_replay(rig.gr, gr_find_entry(rig.gr, "infer")), GR_OK);
	return out[0];
}

START_TEST(v3d_needs_each_flush)
{
	struct recording recording;

	read_lookup(&recording);
	rig_start(&rig, &recording,
		  &(struct model_platform_options){ .model.strict_caches = true });
	rig.callbacks.write = write_most;
	rig.callbacks.sync = sync_most;
	omitted = &omissions[0];
	ck_assert_int_eq(rig_load(&rig), GR_OK);
	ck_assert_int_eq(gr_replay(rig.gr, gr_find_entry(rig.gr, "init")), GR_OK);
	ck_assert_uint_eq(look_up(1, TABLE), FIRST_VALUE + 1);
	omitted = &omissions[_i];
	ck_assert_uint_eq(look_up(2, TABLE + 4 * sizeof(uint32_t)), omitted->result);
	rig_stop(&rig);
}
END_TEST

void add_v3d_caches_tests(TCase *tests)
{
	tcase_add_loop_test(tests, v3d_needs_each_flush, 0, COUNT_OF(omissions));
}
