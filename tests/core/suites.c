#include "tests/core/suites.h"

#include "recording/file.h"
#include "recording/lower.h"
#include "recording/verify.h"
#include "tests/suite.h"

enum {
	SECONDS_PER_TEST = 120
};

void read_echo(struct recording *recording)
{
	char *path = xasprintf("%s/tests/data/v1/echo.xml", getenv("top_srcdir"));
	struct diag diag;

	ck_assert_msg(recording_read(path, recording, &diag) && recording_lower(recording, &diag),
		      "%s", diag.text);
	free(path);
}

byte_array encode(const struct recording *recording)
{
	byte_array bytes;
	struct diag diag;

	ck_assert_msg(elf_encode(recording, false, &bytes, &diag), "%s", diag.text);
	return bytes;
}

void rig_start(struct rig *rig, struct recording *recording,
	       const struct model_platform_options *options)
{
	*rig = (struct rig){ .container = encode(recording),
			     .options.struct_size = sizeof(rig->options) };
	model_platform_start(&rig->platform, recording->sku,
			     options ? options
				     : &(struct model_platform_options){ .dirty_pages = true });
	rig->callbacks = rig->platform.callbacks;
	recording_free(recording);
}

enum gr_status rig_load(struct rig *rig)
{
	enum gr_status status = gr_init(&rig->gr, gr_mali, &rig->callbacks, &rig->options);

	return status ? status : gr_load(rig->gr, rig->container.items, rig->container.count);
}

struct gr_fault rig_fault(const struct rig *rig)
{
	struct gr_fault fault = { .struct_size = sizeof(fault) };

	gr_get_fault(rig->gr, &fault);
	return fault;
}

void rig_stop(struct rig *rig)
{
	gr_cleanup(rig->gr);
	ck_assert_uint_eq(rig->platform.live_bytes, 0);
	ck_assert_uint_eq(rig->platform.stray_accesses, 0);
	model_platform_stop(&rig->platform);
	ARRAY_FREE(rig->container);
}

int main(void)
{
	Suite *suite = suite_create("core");
	TCase *tests = tcase_create("core");

	add_bytes_tests(tests);
	add_caches_tests(tests);
	add_v3d_caches_tests(tests);
	add_replay_tests(tests);
	add_model_tests(tests);
	add_hostile_tests(tests);
	tcase_set_timeout(tests, SECONDS_PER_TEST);
	suite_add_tcase(suite, tests);
	return run_suite(suite);
}
