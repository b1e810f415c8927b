#include <string.h>

#include "base/number.h"
#include "gpu/variant.h"
#include "tests/qemu/plugin/board.h"

static const char *value_of(const char *argument, const char *name)
{
	size_t length = strlen(name);

	return !strncmp(argument, name, length) && argument[length] == '=' ? argument + length + 1
									   : NULL;
}

static bool parse_switch(const char *value, bool *on, struct diag *diag)
{
	*on = !strcmp(value, "on");
	return *on || !strcmp(value, "off") || diag_fail(diag, "give on or off");
}

static bool parse_option(struct board_options *options, const char *argument, struct diag *diag)
{
	const char *value;

	if ((value = value_of(argument, "gpu")))
		return (options->sku = gpu_variant_by_name(value, diag));
	if ((value = value_of(argument, "seed")))
		return number_parse(value, &options->model.timing_seed) ||
		       diag_fail(diag, "not a number");
	if ((value = value_of(argument, "secure")))
		return parse_switch(value, &options->secure, diag);
	if ((value = value_of(argument, "strict")))
		return parse_switch(value, &options->model.strict_caches, diag);
	if ((value = value_of(argument, "trace")))
		return parse_switch(value, &options->trace, diag);
	if ((value = value_of(argument, "inject"))) {
		ARRAY_PUSH(options->injections, xstrdup(value));
		return true;
	}
	return diag_fail(diag, "unknown option; see scripts/board --help");
}

bool board_parse_options(struct board_options *options, int count, char **arguments,
			 struct diag *diag)
{
	for (int i = 0; i < count; i++)
		if (!parse_option(options, arguments[i], diag))
			return diag_wrap(diag, "%s: ", arguments[i]);
	return options->sku || diag_fail(diag, "name a GPU with gpu=NAME");
}
