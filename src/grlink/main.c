/* grlink: links objects into a verified container. */
#include "analysis/split.h"
#include "analysis/walk.h"
#include "base/file.h"
#include "base/output.h"
#include "base/progress.h"
#include "base/text.h"
#include "cli/tool.h"
#include "recording/file.h"
#include "recording/mappings.h"
#include "recording/sign/signature.h"
#include "recording/verify.h"
#include "src/grlink/options.h"

/* How much memory is too much is for the device, or grverify, to say. */
static const struct gr_options uncapped = { .struct_size = sizeof(uncapped),
					    .memory_cap = UINT64_MAX };

/* Each is verified as it stands, so that no pass can hide an action that is not allowed. */
static bool read_inputs(const struct link_options *options, struct recording *recordings,
			struct diag *diag)
{
	bool decodes_jobs = options->optimise || options->manifest || options->vectors.count;

	for (size_t i = 0; i < options->input_count; i++) {
		const char *name = file_display_name(options->inputs[i]);

		if (!recording_read(options->inputs[i], &recordings[i], diag) ||
		    !(recording_make_container(&recordings[i], diag) || diag_in_file(diag, name)) ||
		    !recording_verify(name, &recordings[i], &uncapped, NULL, diag) ||
		    (decodes_jobs && !recording_check_work(name, &recordings[i], diag)))
			return false;
	}
	return options->input_count == 1 ||
	       (merge_all(recordings, options->inputs, options->input_count, options->listener,
			  diag) &&
		recording_verify(options->output, recordings, &uncapped, NULL, diag));
}

static void strip(struct recording *recording)
{
	recording->stripped = true;
	recording_drop_labels(recording);
	if (!recording->relocatable) {
		recording_fix_addresses(recording);
		ARRAY_FREE(recording->buffers);
	}
}

/* A signature and a linkable object each need all the bytes in one place. */
static bool write_whole(const struct link_options *options, const struct recording *recording,
			const struct private_key *key, byte_array *container, struct diag *diag)
{
	if (options->signing_key)
		signature_add(container, key);
	return container_verify(options->output, recording, container, &uncapped, NULL, diag) &&
	       (options->emit_object
			? emit_object(options, recording, container, diag)
			: file_write(options->output, container->items, container->count, diag));
}

static bool write_output(const struct link_options *options, const struct recording *recording,
			 const struct private_key *key, struct json *json, struct diag *diag)
{
	struct sketch sketch;
	bool ok;

	if (!recording_check(recording, diag) || !sketch_make(recording, false, &sketch, diag))
		return diag_in_file(diag, options->output);
	size_t size = sketch.bytes.count;

	if (options->signing_key || options->emit_object) {
		byte_array container = sketch_finish(&sketch);

		ok = write_whole(options, recording, key, &container, diag);
		size = container.count;
		ARRAY_FREE(container);
	} else {
		ok = sketch_verify(options->output, recording, &sketch, &uncapped, NULL, diag) &&
		     sketch_write(&sketch, options->output, diag);
		sketch_free(&sketch);
	}
	if (json)
		json_number(json, "container_bytes", size);
	return ok;
}

static bool link_recording(const struct link_options *options, const struct pass_context *context,
			   const struct private_key *key, struct json *json, struct diag *diag)
{
	struct recording *recording = context->recording;
	size_t old_vectors = recording->vectors.count;

	if ((context->manifest && !(recording_split(recording, context->manifest, diag) &&
				    manifest_apply_to_ports(context->manifest, recording, diag))) ||
	    !vectors_add(options, file_display_name(options->inputs[0]), recording, diag))
		return false;
	optimise(options, context, json);
	if (options->strip)
		strip(recording);
	return vectors_check(options, recording, old_vectors, diag) &&
	       write_output(options, recording, key, json, diag);
}

int main(int argc, char **argv)
{
	struct link_options options;
	struct manifest manifest = { 0 };
	struct pass_footprints footprints = { 0 };
	struct private_key key;
	struct diag diag;
	struct text_stream held;

	options_parse(&options, argc, argv);
	options.listener = diag_report;
	struct recording *recordings = xcalloc(options.input_count, sizeof(*recordings));
	const struct pass_context context = { recordings, options.manifest ? &manifest : NULL,
					      options.fuse, options.smallest, &footprints };
	/* Held back, so that a failure prints no half of a report. */
	struct json json = { .stream = text_stream_open(&held) };

	json_begin_object(&json, NULL);
	bool ok = (!options.signing_key || private_key_read(options.signing_key, &key, &diag)) &&
		  (!options.manifest || manifest_read(options.manifest, &manifest, &diag)) &&
		  read_inputs(&options, recordings, &diag) &&
		  link_recording(&options, &context, &key, options.stats ? &json : NULL, &diag);

	private_key_forget(&key);
	json_end_object(&json);
	char *report = text_stream_close(&held);

	progress_clear();
	if (ok && options.stats)
		fputs(report, stdout);
	free(report);
	for (size_t i = 0; i < options.input_count; i++)
		recording_free(&recordings[i]);
	free(recordings);
	footprints_free(&footprints.all);
	manifest_free(&manifest);
	ARRAY_FREE(options.vectors);
	free(options.header);
	return tool_finish(ok, &diag);
}
