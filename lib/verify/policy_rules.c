/* The rules that only a policy turns on. Each reports the first place that breaks it. */
#include <inttypes.h>

#include "analysis/activity.h"
#include "base/bytes.h"
#include "base/file.h"
#include "base/keymap.h"
#include "recording/operands.h"
#include "recording/verify.h"
#include "verify/policy.h"

/* Counts those started by register writes too, in a bracket or not. */
static uint64_t count_jobs(const struct recording *recording, const struct entry *entry)
{
	uint64_t count = 0;

	ARRAY_FOR_EACH(action, entry->actions)
		count += action->opcode == GR_OP_RUN_JOB ||
			 action_starts_job(recording->sku->interface, action);
	return count;
}

static uint64_t count_bytes_moved(const struct recording *recording, const struct entry *entry)
{
	uint64_t total = 0;

	ARRAY_FOR_EACH(action, entry->actions) {
		uint64_t size = upload_size(action);

		if (action->opcode == GR_OP_FILL || action->opcode == GR_OP_COPY)
			size = action->size;
		else if (action_names_port(action))
			size = port_size(&recording->ports.items[action->port]);
		total = add_saturating(total, size);
	}
	return total;
}

static void check_count(const struct recording *recording,
			uint64_t (*count)(const struct recording *, const struct entry *),
			uint64_t limit, const char *what, const struct diag_rule *rule,
			struct verdict *verdict)
{
	struct diag message;

	for (size_t i = 0; limit && i < recording->entries.count; i++) {
		const struct entry *entry = &recording->entries.items[i];
		uint64_t actual = count(recording, entry);

		if (actual <= limit)
			continue;
		diag_set_rule(&message, rule, "%" PRIu64 " %s, over the policy's limit of %" PRIu64,
			      actual, what, limit);
		diag_set_place(&message, "entry '%s'", entry->name);
		diag_set_file(&message, file_display_name(verdict->path), 0);
		verdict_add(verdict, &message);
		return;
	}
}

static void check_registers(const struct policy *policy, const struct recording *recording,
			    struct verdict *verdict)
{
	const struct gpu_interface *interface = recording->sku->interface;
	struct keymap denied = { 0 };
	struct diag message;
	uint64_t number = 0;

	ARRAY_FOR_EACH(name, policy->denied_registers)
		if (gpu_register_by_name(interface, *name))
			keymap_get(&denied, gpu_register_by_name(interface, *name)->id,
				   sizeof(bool));
	ARRAY_FOR_EACH(entry, recording->entries) {
		for (size_t i = 0; i < entry->actions.count; i++, number++) {
			const struct action *action = &entry->actions.items[i];
			bool *reported = action_names_register(action)
						 ? keymap_find(&denied, action->reg)
						 : NULL;

			if (!reported || *reported)
				continue;
			*reported = true;
			diag_set_rule(&message, &rule_register_denied, "the policy denies %s",
				      gpu_register_by_id(interface, action->reg)->name);
			diag_set_action(&message, file_display_name(verdict->path), recording,
					entry, number);
			verdict_add(verdict, &message);
		}
	}
	keymap_free(&denied);
}

void policy_check(const struct policy *policy, const struct recording *recording,
		  struct verdict *verdict)
{
	struct diag message;

	if (policy->relocatable_only && !recording->relocatable) {
		diag_set_rule(&message, status_rule(GR_E_FIXED_ADDRESS),
			      "its pointers are not all known, so a stock kernel driver "
			      "cannot replay it; record the running program");
		diag_set_place(&message, "header");
		diag_set_file(&message, file_display_name(verdict->path), 0);
		verdict_add(verdict, &message);
	}
	check_count(recording, count_jobs, policy->max_jobs, "job chains", &rule_job_count,
		    verdict);
	check_count(recording, count_bytes_moved, policy->max_bytes_moved,
		    "bytes are uploaded, filled or copied", &rule_bytes_moved, verdict);
	check_registers(policy, recording, verdict);
}
