#include "diagnose/trials.h"

#include <inttypes.h>
#include <string.h>

#include "drm/client/client.h"
#include "runner/network.h"

/* GLSL lets a chip's transcendental and 16-bit results differ from the model's by about this. */
#define TOLERANCE 0.002

enum {
	ROUNDS = 5
};

static void note_outcome(struct trial *trial, enum trial_outcome outcome, const struct diag *diag)
{
	if (outcome <= trial->outcome)
		return;
	trial->outcome = outcome;
	free(trial->difference);
	trial->difference = xstrdup(diag_message(diag).text);
}

/* A built-in container has one vector, whose inputs come from its seed and which has one output. */
static void run_round(struct timed_network *timed, struct trial *trial)
{
	const struct vector *vector = timed->recording.vectors.items;
	const struct vector_value *expected = vector->values.items;
	const struct port *port = &timed->recording.ports.items[expected->port];
	struct vector actual = { .seed = vector->seed };
	struct diag diag;

	timed->run_ns = 0;
	if (!vector_complete(&timed->runner, &timed->recording, &actual, &diag))
		note_outcome(trial, TRIAL_FAILED, &diag);
	ARRAY_FOR_EACH(output, actual.values) {
		if (!port_compare(port, expected->bytes, output->bytes, TOLERANCE, &diag)) {
			diag_set_file(&diag, trial->family, 0);
			note_outcome(trial, TRIAL_FAILED, &diag);
		} else if (!port_compare(port, expected->bytes, output->bytes, 0, &diag)) {
			note_outcome(trial, TRIAL_CLOSE, &diag);
		}
		free(output->bytes);
	}
	ARRAY_FREE(actual.values);
	trial->run_ns = MIN(trial->run_ns, timed->run_ns);
}

/* It returns false if the container is for another GPU. */
static bool run_trial(struct trials *trials, struct gr_device *device, const struct built_in *file)
{
	const byte_array bytes = { (uint8_t *)file->start, (size_t)(file->end - file->start), 0 };
	struct trial trial = { .family = file->family, .run_ns = UINT64_MAX };
	struct timed_network timed = { 0 };
	struct diag diag;
	bool has_loaded = timed_network_open(&timed, device, file->family, &bytes, NULL, &diag);
	bool fits = has_loaded || (gr_last_error()->status != GR_E_GPU_MISMATCH &&
				   gr_last_error()->status != GR_E_GPU_UNKNOWN);

	trial.load_ns = timed.load_ns;
	if (!has_loaded && fits)
		note_outcome(&trial, TRIAL_FAILED, &diag);
	/* Every round is checked, and the fastest is reported, since the first wakes the GPU. */
	for (unsigned i = 0; has_loaded && i < ROUNDS && trial.outcome != TRIAL_FAILED; i++)
		run_round(&timed, &trial);
	if (fits)
		ARRAY_PUSH(trials->all, trial);
	timed_network_close(&timed);
	return fits;
}

/* Only the stock driver tells us the variant. */
static char *describe_gpu(const char *name, const char *kind, const char *device_name)
{
	const char *path = device_name ? strchr(device_name, ':') : NULL;
	struct grdrm_client client;

	if (strcmp(kind, "drm") != 0 || grdrm_client_open(&client, path ? path + 1 : NULL))
		return name ? xstrdup(name) : NULL;
	char *text = xasprintf("%s, product 0x%" PRIx32 ", cores 0x%" PRIx32,
			       name ? name : "unknown", client.product, client.cores);

	grdrm_client_close(&client);
	return text;
}

static void run_all(struct trials *trials, struct gr_device *device, const char *device_name,
		    struct survey *survey)
{
	const char *gpu = NULL;

	trials->device = gr_device_name(device);
	for (const struct built_in *file = built_ins; file->gpu; file++)
		if ((!gpu || !strcmp(gpu, file->gpu)) && run_trial(trials, device, file))
			gpu = file->gpu;
	trials->gpu = describe_gpu(gpu, trials->device, device_name);
	if (!gpu)
		survey_add_problem(
			survey, "unknown-gpu",
			xasprintf("this GPU is not one of these: %s", gpu_sku_names().text));
	ARRAY_FOR_EACH(trial, trials->all)
		if (trial->outcome == TRIAL_FAILED)
			survey_add_problem(survey, "replay-failed", xstrdup(trial->difference));
}

void trials_run(struct trials *trials, const char *device_name, struct survey *survey)
{
	bool is_named = device_name && strcmp(device_name, "best") != 0;
	struct gr_device *device;

	*trials = (struct trials){ 0 };
	if (gr_device_open(&device, device_name))
		survey_explain(survey, gr_last_error()->system_error, gr_last_error()->message);
	else if (!is_named && !strcmp(gr_device_name(device), "model"))
		survey_explain(
			survey, 0,
			"its driver has made no device that GPUReplay can open; see `dmesg`");
	else
		run_all(trials, device, device_name, survey);
	gr_device_close(device);
}

void trials_free(struct trials *trials)
{
	ARRAY_FOR_EACH(trial, trials->all)
		free(trial->difference);
	ARRAY_FREE(trials->all);
	free(trials->gpu);
}
