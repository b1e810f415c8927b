#include "verify/policy.h"

#include <string.h>

#include "base/clock.h"
#include "base/number.h"
#include "base/yamldoc.h"
#include "gpu/variant.h"

enum {
	POLICY_VERSION = 1
};

/* A key that is left empty must not switch its check off unseen. */
static void refuse_empty_values(struct yamldoc *doc, yaml_node_t *mapping)
{
	for (size_t i = 0; i < yamldoc_pair_count(doc, mapping); i++) {
		yaml_node_t *key = yamldoc_key(doc, mapping, i),
			    *value = yamldoc_value(doc, mapping, i);

		if (value->type == YAML_SCALAR_NODE && !value->data.scalar.length)
			yamldoc_fail(doc, key, "'%s' has no value; give one, or remove the line",
				     yamldoc_string(doc, key, ""));
	}
}

/* Where a list is expected, one value alone will do. */
static size_t count_items(struct yamldoc *doc, yaml_node_t *list)
{
	return list && list->type == YAML_SCALAR_NODE ? 1 : yamldoc_length(doc, list);
}

static yaml_node_t *item_at(struct yamldoc *doc, yaml_node_t *list, size_t index)
{
	return list->type == YAML_SCALAR_NODE ? list : yamldoc_item(doc, list, index);
}

static size_t count_choices(struct yamldoc *doc, yaml_node_t *list)
{
	if (list && !count_items(doc, list))
		yamldoc_fail(doc, list, "no file could match an empty list; fill it or remove it");
	return count_items(doc, list);
}

static uint64_t read_size(struct yamldoc *doc, yaml_node_t *node)
{
	const char *text = yamldoc_string(doc, node, NULL);
	uint64_t size = 0;

	if (text && (!number_parse_size(text, &size) || !size))
		yamldoc_fail(doc, node, "'%s' is not a size above 0, such as 4096 or 64M", text);
	return size;
}

static uint64_t read_count(struct yamldoc *doc, yaml_node_t *node)
{
	uint64_t count = yamldoc_number(doc, node, 0);

	if (node && (!count || count > UINT32_MAX))
		yamldoc_fail(doc, node, "give a number from 1 to %u", UINT32_MAX);
	return count;
}

static void read_gpus(struct yamldoc *doc, yaml_node_t *list, struct policy *policy)
{
	for (size_t i = 0; i < count_choices(doc, list); i++) {
		struct diag unknown;
		const struct gpu_sku *sku = gpu_variant_by_name(
			yamldoc_string(doc, item_at(doc, list, i), ""), &unknown);

		if (sku)
			ARRAY_PUSH(policy->gpus, sku);
		else
			yamldoc_fail(doc, item_at(doc, list, i), "%s", unknown.text);
	}
}

static void read_key_paths(struct yamldoc *doc, yaml_node_t *list, const char *policy_path,
			   struct policy *policy)
{
	int folder_length = (int)(basename(policy_path) - policy_path);

	for (size_t i = 0; i < count_choices(doc, list); i++) {
		const char *path = yamldoc_string(doc, item_at(doc, list, i), "");

		ARRAY_PUSH(policy->key_paths, xasprintf("%.*s%s", *path == '/' ? 0 : folder_length,
							policy_path, path));
	}
}

static bool is_register(const char *name)
{
	for (size_t i = 0; gpu_interface_at(i); i++)
		if (gpu_register_by_name(gpu_interface_at(i), name))
			return true;
	return false;
}

static void read_registers(struct yamldoc *doc, yaml_node_t *list, struct policy *policy)
{
	for (size_t i = 0; i < count_items(doc, list) && !doc->failed; i++) {
		const char *name = yamldoc_string(doc, item_at(doc, list, i), "");

		if (!is_register(name))
			yamldoc_fail(doc, item_at(doc, list, i),
				     "no GPU has a register '%s'; spell it as grdump does", name);
		ARRAY_PUSH(policy->denied_registers, xstrdup(name));
	}
}

static void read_settings(struct yamldoc *doc, yaml_node_t *mapping, struct policy *policy)
{
	refuse_empty_values(doc, mapping);
	for (size_t i = 0; i < yamldoc_pair_count(doc, mapping); i++) {
		yaml_node_t *key = yamldoc_key(doc, mapping, i);
		const char *name = yamldoc_string(doc, key, "");
		const struct diag_rule *rule = rule_named(name);

		if (!rule) {
			yamldoc_fail(doc, key,
				     "there is no rule '%s'; grverify --list-rules lists them",
				     name);
		} else if (rule->kind != RULE_OF_LINT) {
			yamldoc_fail(doc, key,
				     "'%s' is always an error; only lint rules can be set", name);
		} else {
			policy->settings[rule_index(rule)].given = true;
			policy->settings[rule_index(rule)].level = yamldoc_choice(
				doc, yamldoc_value(doc, mapping, i), level_names, LEVEL_ERROR);
		}
	}
}

bool policy_read(const char *path, struct policy *policy, struct diag *diag)
{
	static const char *const keys[] = { "version",
					    "gpus",
					    "keys",
					    "max_gpu_mem",
					    "max_time_ms",
					    "max_file_size",
					    "max_jobs",
					    "max_bytes_moved",
					    "containers_only",
					    "relocatable_only",
					    "deny_registers",
					    "strict",
					    "rules",
					    NULL };
	struct yamldoc doc;

	*policy = (struct policy){ 0 };
	if (!yamldoc_load(&doc, path, diag))
		return false;
	yaml_node_t *root = yamldoc_root(&doc), *version = yamldoc_get(&doc, root, "version");

	if (!yamldoc_pair_count(&doc, root))
		yamldoc_fail(&doc, root,
			     "the policy is empty; 'version: 1' alone asks for nothing");
	if (yamldoc_number(&doc, version, POLICY_VERSION) > POLICY_VERSION)
		yamldoc_fail(&doc, version,
			     "this release reads policies up to version %d; upgrade GPUReplay",
			     POLICY_VERSION);
	yamldoc_allow_keys(&doc, root, keys);
	refuse_empty_values(&doc, root);
	read_gpus(&doc, yamldoc_get(&doc, root, "gpus"), policy);
	read_key_paths(&doc, yamldoc_get(&doc, root, "keys"), path, policy);
	policy->caps.memory_cap = read_size(&doc, yamldoc_get(&doc, root, "max_gpu_mem"));
	policy->caps.time_cap_ns =
		read_count(&doc, yamldoc_get(&doc, root, "max_time_ms")) * NS_PER_MS;
	policy->max_file_size = read_size(&doc, yamldoc_get(&doc, root, "max_file_size"));
	policy->max_jobs = read_count(&doc, yamldoc_get(&doc, root, "max_jobs"));
	policy->max_bytes_moved = read_size(&doc, yamldoc_get(&doc, root, "max_bytes_moved"));
	policy->containers_only =
		yamldoc_bool(&doc, yamldoc_get(&doc, root, "containers_only"), false);
	policy->relocatable_only =
		yamldoc_bool(&doc, yamldoc_get(&doc, root, "relocatable_only"), false);
	policy->strict = yamldoc_bool(&doc, yamldoc_get(&doc, root, "strict"), false);
	read_registers(&doc, yamldoc_get(&doc, root, "deny_registers"), policy);
	read_settings(&doc, yamldoc_get(&doc, root, "rules"), policy);
	yamldoc_free(&doc);
	return !doc.failed;
}

void policy_free(struct policy *policy)
{
	texts_free(&policy->key_paths);
	texts_free(&policy->denied_registers);
	ARRAY_FREE(policy->gpus);
}

enum level policy_level(const struct policy *policy, const struct diag_rule *rule, enum level usual)
{
	if (policy->settings[rule_index(rule)].given)
		return policy->settings[rule_index(rule)].level;
	return policy->strict ? LEVEL_ERROR : usual;
}
