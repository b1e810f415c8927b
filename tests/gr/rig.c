#include "tests/gr/rig.h"

#include "recording/file.h"
#include "recording/mappings.h"
#include "recording/verify.h"

void read_fixture(const char *name, struct recording *recording)
{
	char *path = xasprintf("%s/%s", getenv("top_srcdir"), name);
	struct diag diag;

	ck_assert_msg(recording_read(path, recording, &diag) &&
			      recording_make_container(recording, &diag),
		      "%s", diag_message(&diag).text);
	free(path);
}

byte_array encode(const struct recording *recording)
{
	byte_array bytes;
	struct diag diag;

	ck_assert_msg(elf_encode(recording, false, &bytes, &diag), "%s", diag_message(&diag).text);
	return bytes;
}

void rig_start(struct rig *rig, struct recording *recording,
	       const struct model_platform_options *options)
{
	*rig = (struct rig){ .container = encode(recording),
			     .backend = interface_backend(recording->sku->interface),
			     .options.struct_size = sizeof(rig->options) };
	model_platform_start(&rig->platform, recording->sku,
			     options ? options
				     : &(struct model_platform_options){ .dirty_pages = true });
	rig->callbacks = rig->platform.callbacks;
	recording_free(recording);
}

void rig_drop_routines(struct rig *rig)
{
	rig->callbacks.checksum = NULL;
	rig->callbacks.copy = NULL;
	rig->callbacks.inflate = NULL;
}

enum gr_status rig_load(struct rig *rig)
{
	enum gr_status status = gr_init(&rig->gr, rig->backend, &rig->callbacks, &rig->options);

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
