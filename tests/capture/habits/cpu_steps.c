/* What programs do on the CPU. Each step changes only the elements that it means to. */
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "base/output.h"
#include "base/random.h"
#include "tests/capture/habits/perform.h"

#define EACH_VALUE(tensor, i, value)                                                               \
	for (size_t(i) = 0; (i) < (tensor)->count && ((value) = tensor_get(tensor, i), true); (i)++)

/* tensor NAME TYPE COUNT */
static bool make(char **words)
{
	return tensor_add(words[0], words[1], (size_t)number(words[2]));
}

/* fill TENSOR VALUE */
static bool fill(char **words)
{
	struct tensor *tensor = tensor_find(words[0]);
	double value = value_of(words[1]);

	for (size_t i = 0; i < tensor->count; i++)
		tensor_set(tensor, i, value);
	return true;
}

/* weights TENSOR SEED */
static bool draw_weights(char **words)
{
	struct tensor *tensor = tensor_find(words[0]);
	uint64_t state = (uint64_t)number(words[1]);

	for (size_t i = 0; i < tensor->count; i++)
		tensor_set(tensor, i, (double)random_between(&state, 1000, 9999) / 7001);
	return true;
}

/* clamp TENSOR LOW HIGH, which passes NaN */
static bool clamp(char **words)
{
	struct tensor *tensor = tensor_find(words[0]);
	double low = number(words[1]), high = number(words[2]), value;

	EACH_VALUE(tensor, i, value)
		if (value < low || value > high)
			tensor_set(tensor, i, value < low ? low : high);
	return true;
}

/* replace TENSOR OLD NEW, where OLD may be NaN */
static bool replace(char **words)
{
	struct tensor *tensor = tensor_find(words[0]);
	double old = number(words[1]), value;

	EACH_VALUE(tensor, i, value)
		if (value == old || (isnan(value) && isnan(old)))
			tensor_set(tensor, i, number(words[2]));
	return true;
}

/* dead-band TENSOR WIDTH */
static bool dead_band(char **words)
{
	struct tensor *tensor = tensor_find(words[0]);
	double value;

	EACH_VALUE(tensor, i, value)
		if (fabs(value) < number(words[1]))
			tensor_set(tensor, i, 0);
	return true;
}

static double peak_of(const struct tensor *tensor)
{
	double peak = 0, value;

	EACH_VALUE(tensor, i, value)
		peak = fmax(peak, fabs(value));
	return peak;
}

/* rescale TENSOR LIMIT, if its peak is past that */
static bool rescale(char **words)
{
	struct tensor *tensor = tensor_find(words[0]);
	double peak = peak_of(tensor), limit = number(words[1]), value;

	EACH_VALUE(tensor, i, value)
		if (peak > limit)
			tensor_set(tensor, i, value / peak * limit);
	return true;
}

/* blend TENSOR LAST SHARE, which adds a share of the last frame's values */
static bool blend(char **words)
{
	struct tensor *tensor = tensor_find(words[0]), *last = tensor_find(words[1]);
	double share = number(words[2]), value;

	EACH_VALUE(tensor, i, value) {
		if (frame)
			tensor_set(tensor, i,
				   value * (1 - fmax(share, 0)) + tensor_get(last, i) * share);
		tensor_set(last, i, value);
	}
	return true;
}

/* if-past TENSOR LIMIT */
static bool is_past(char **words)
{
	return peak_of(tensor_find(words[0])) > number(words[1]);
}

/* if-within TENSOR LIMIT */
static bool is_within(char **words)
{
	return !is_past(words);
}

/* if-every PERIOD */
static bool is_due(char **words)
{
	return frame % (unsigned)number(words[0]) == 0;
}

static bool is_first(char **words)
{
	(void)words;
	return !frame;
}

/* if-uncached FILE, which it then makes */
static bool is_uncached(char **words)
{
	bool missing = access(words[0], F_OK);

	require(!missing || file_write(words[0], "1", 1, &diag));
	return missing;
}

static bool give_up(char **words)
{
	(void)words;
	require(diag_fail(&diag, "a value is out of range"));
	return false;
}

const struct step cpu_steps[] = { { "tensor", make },
				  { "fill", fill },
				  { "weights", draw_weights },
				  { "clamp", clamp },
				  { "replace", replace },
				  { "dead-band", dead_band },
				  { "rescale", rescale },
				  { "blend", blend },
				  { "if-past", is_past },
				  { "if-within", is_within },
				  { "if-every", is_due },
				  { "if-first", is_first },
				  { "if-uncached", is_uncached },
				  { "give-up", give_up },
				  { 0 } };
