/* Turns libgr's faults into messages. */
#include <inttypes.h>

#include "base/number.h"
#include "gpu/chain.h"
#include "recording/domain.h"
#include "recording/operands.h"
#include "recording/verify.h"

struct scene {
	const struct recording *recording;
	const struct gr_fault *fault;
	const struct action *action; /* these two may be NULL */
	const struct gpu_register *reg;
	const char *register_name, *port_name;
};

static void explain_register(const struct scene *scene, struct diag *cause)
{
	bool write = !scene->action || scene->action->opcode == GR_OP_WRITE;

	if (scene->reg && scene->reg->driver_only)
		diag_set(cause,
			 "%s belongs to the nano driver; use the reset, set-page-table or flush "
			 "action",
			 scene->register_name);
	else if (write && scene->action && scene->action->mask != UINT32_MAX)
		diag_set(cause, "a recording may not write part of %s", scene->register_name);
	else
		diag_set(cause, "a recording may not %s %s", write ? "write" : "read",
			 scene->register_name);
}

static const char *order_broken_by(const struct action *action)
{
	if (!action)
		return "an entry must end with no job, handler or bracket open, and with its page "
		       "tables set as 'init' sets them";
	switch (action->opcode) {
	case GR_OP_WRITE:
		if (action->flags & GR_SAVED)
			return "it writes a saved value, but no read in this entry has saved one";
		return "a job may start only once the page tables are set, its head is written and "
		       "the last job has ended";
	case GR_OP_RUN_JOB:
		return "a job may start only once the page tables are set and the last job has "
		       "ended";
	case GR_OP_SET_PAGE_TABLE:
		return "the page tables may be set only once after each reset";
	case GR_OP_WAIT_INTERRUPT:
		return "it waits inside a handler, or for a job that was not started";
	case GR_OP_END_INTERRUPT:
		return "it ends a handler that did not begin";
	case GR_OP_BEGIN_JOB:
	case GR_OP_END_JOB:
		return "brackets must alternate, and hold the whole of their job";
	default:
		return "it comes while a job is running; wait for the job first";
	}
}

static void explain_rule(const struct scene *scene, struct diag *cause)
{
	const struct gr_fault *fault = scene->fault;

	switch (fault->status) {
	case GR_E_NOT_CONTAINER:
		diag_set(cause, "not a container; grlink makes one from an object");
		break;
	case GR_E_GPU_MISMATCH:
		diag_set(cause,
			 "made for %s, where %s is 0x%" PRIx64 " under mask 0x%" PRIx32
			 ", but this GPU's is 0x%" PRIx64 "; retarget it with grpatch",
			 scene->recording->sku->name, scene->register_name, fault->expected,
			 fault->mask, fault->actual);
		break;
	case GR_E_MAP_RANGE:
		diag_set(cause, "a mapping must be whole pages within the GPU's addresses");
		break;
	case GR_E_MAP_OVERLAP:
		diag_set(cause, "it does not lie above the mapping before it");
		break;
	case GR_E_MAP_WRITE_EXECUTE:
		diag_set(cause, "its pages would be both writable and executable");
		break;
	case GR_E_MEMORY_CAP:
		diag_set(cause,
			 "it needs %" PRIu64
			 " bytes (%s) with its page tables, over the cap of %" PRIu64
			 " (%s); raise --max-gpu-mem if that is expected",
			 fault->actual, number_format_size(fault->actual).text, fault->expected,
			 number_format_size(fault->expected).text);
		break;
	case GR_E_REGISTER_ILLEGAL:
		explain_register(scene, cause);
		break;
	case GR_E_VALUE_ILLEGAL:
		diag_set(cause, "0x%" PRIx64 " is not a legal value for %s, which takes 0x%" PRIx64,
			 fault->actual, scene->register_name, fault->expected);
		break;
	case GR_E_PAGE_TABLE_ILLEGAL:
		diag_set(cause,
			 "%s does not list this page-table format with configuration 0x%" PRIx64,
			 scene->recording->sku->name, fault->actual);
		break;
	case GR_E_ORDER:
		diag_set(cause, "%s", order_broken_by(scene->action));
		break;
	case GR_E_DATA_UNMAPPED:
	case GR_E_PORT_UNMAPPED:
		diag_set(cause,
			 "its %" PRIu64 " bytes at 0x%" PRIx64 " are not all mapped: 0x%" PRIx64
			 " is not",
			 fault->size, fault->address, fault->actual);
		break;
	case GR_E_JOB_UNMAPPED:
		diag_set(cause, "job chain at 0x%" PRIx64 " is not mapped", fault->address);
		break;
	case GR_E_WAIT_UNBOUNDED:
		diag_set(cause,
			 "it may wait for %" PRIu64
			 " us, but a wait must be more than 0 and at most %" PRIu64,
			 fault->actual, fault->expected);
		break;
	case GR_E_FIXED_ADDRESS:
		diag_set(cause,
			 "it is fixed-address, and a kernel's driver chooses addresses itself; "
			 "record it live with a port named, and link it without --fuse-jobs");
		break;
	case GR_E_SIGNATURE:
		diag_set(cause, "it is not signed with the platform's key; use grlink --sign");
		break;
	case GR_E_TIME_CAP:
		diag_set(cause, "the entry's delays and timeouts reach %s here, over the cap of %s",
			 number_format_time(fault->actual).text,
			 number_format_time(fault->expected).text);
		break;
	default:
		diag_set(cause,
			 "the container is not well formed at byte %" PRIu64 "; make it again",
			 fault->offset);
	}
}

static void explain_domain(const struct scene *scene, struct diag *cause)
{
	const struct gr_fault *fault = scene->fault;

	if (fault->port >= scene->recording->ports.count) {
		diag_set(cause, "a port holds a value outside its domain");
		return;
	}
	const struct port *port = &scene->recording->ports.items[fault->port];

	diag_set(cause, "element %" PRIu64 " of port '%s' is %s, outside its domain, %s; %s",
		 fault->expected, port->name, element_describe(port->type, fault->actual).text,
		 domain_describe(port).text,
		 fault->status == GR_E_INPUT_DOMAIN
			 ? "the recording is right only for inputs within it"
			 : "the recorded program would have altered such a result");
}

static void explain_unwritten(const struct scene *scene, struct diag *cause)
{
	const struct gr_fault *fault = scene->fault;

	if (fault->port == GR_NONE)
		diag_set(cause, "the job ended without writing its result at 0x%" PRIx64,
			 fault->address);
	else
		diag_set(cause, "the GPU never wrote element %" PRIu64 " of port '%s'",
			 fault->expected, scene->port_name);
}

static void explain_need(const struct scene *scene, struct diag *cause)
{
	const struct gr_fault *fault = scene->fault;
	const char *needed = fault->expected < scene->recording->entries.count
				     ? scene->recording->entries.items[fault->expected].name
				     : "?";

	diag_set(cause, "it reads the results of the entry '%s', which %s", needed,
		 fault->actual == GR_RESULTS_OVERWRITTEN
			 ? "have been overwritten; run that again first"
			 : "must run first");
}

static void explain_replay(const struct scene *scene, struct diag *cause)
{
	const struct gr_fault *fault = scene->fault;
	const char *exception =
		scene->recording->sku->decoder->exception_name((uint32_t)fault->actual);

	switch (fault->status) {
	case GR_E_NO_MEMORY:
		diag_set(cause, "the platform has no room for %s more",
			 number_format_size(fault->size).text);
		break;
	case GR_E_UNBOUND:
		diag_set(cause, "port '%s' has no recorded value, and none was supplied",
			 scene->port_name);
		break;
	case GR_E_NEEDS_INIT:
		diag_set(cause, "the entry '" INIT_ENTRY "' must run first");
		break;
	case GR_E_BOUND_LATE:
		diag_set(cause,
			 "port '%s' was supplied after '" INIT_ENTRY
			 "', which alone copies it in; run that again",
			 scene->port_name);
		break;
	case GR_E_NO_RESULT:
		diag_set(cause, "no entry that has run copies it out");
		break;
	case GR_E_NEEDS_ENTRY:
		explain_need(scene, cause);
		break;
	case GR_E_INPUT_DOMAIN:
	case GR_E_OUTPUT_DOMAIN:
		explain_domain(scene, cause);
		break;
	case GR_E_UNWRITTEN:
		explain_unwritten(scene, cause);
		break;
	case GR_E_DIVERGED:
	case GR_E_TIMEOUT:
		if (fault->reg == GR_NONE)
			diag_set(cause, "no interrupt came within %s",
				 number_format_time(fault->expected).text);
		else
			diag_set(cause,
				 "%s %s: expected 0x%" PRIx64 ", got 0x%" PRIx64 " (mask 0x%" PRIx32
				 ")",
				 fault->status == GR_E_TIMEOUT ? "timed out waiting for"
							       : "the replay diverged at",
				 scene->register_name, fault->expected, fault->actual, fault->mask);
		break;
	case GR_E_CHECKPOINT:
		diag_set(cause, "it cannot run again, since an output has overwritten an input");
		break;
	case GR_E_JOB_FAULT:
		diag_set(cause, "the job at 0x%" PRIx64 " failed with %s", fault->address,
			 exception);
		break;
	case GR_E_MMU_FAULT:
		diag_set(cause, "the GPU could not access 0x%" PRIx64 ": %s", fault->address,
			 exception);
		break;
	default:
		diag_set(cause, "libgr was called with a bad argument");
	}
}

void action_place(const char *name, const struct recording *recording, const struct entry *entry,
		  uint64_t number, struct diag *place)
{
	const struct action *action = recording_action_at(recording, number);
	const char *label = entry_label_at(entry, action);

	diag_set(place, "%s", name);
	if (action->xml_line)
		diag_set(place, "%s:%u", name, action->xml_line);
	diag_set(place, "%s: action %" PRIu64 " (%s in '%s'", place->text, number,
		 opcodes[action->opcode].name, entry->name);
	if (label)
		diag_set(place, "%s, labelled '%s'", place->text, label);
	if (action->origin && recording->source)
		diag_set(place, "%s, from %s:%" PRIu64, place->text, recording->source,
			 action->origin);
	diag_set(place, "%s)", place->text);
}

static void explain_place(const char *name, const struct scene *scene, struct diag *place)
{
	const struct recording *recording = scene->recording;
	const struct gr_fault *fault = scene->fault;
	const struct entry *entry = fault->entry < recording->entries.count
					    ? &recording->entries.items[fault->entry]
					    : NULL;

	if (scene->action && entry) {
		action_place(name, recording, entry, fault->action, place);
	} else if (entry) {
		diag_set(place, "%s: entry '%s'", name, entry->name);
	} else if (fault->port != GR_NONE) {
		diag_set(place, "%s: port '%s'", name, scene->port_name);
	} else if (fault->status >= GR_E_MAP_RANGE && fault->status <= GR_E_MAP_WRITE_EXECUTE) {
		diag_set(place, "%s: mapping at 0x%" PRIx64, name, fault->address);
	} else {
		diag_set(place, "%s: %s", name,
			 fault->status == GR_E_MEMORY_CAP || fault->status == GR_E_NO_MEMORY
				 ? "mappings"
				 : "header");
	}
}

void fault_explain(const char *name, const struct recording *recording,
		   const struct gr_fault *fault, const char *detail, struct diag *diag)
{
	struct scene scene = { .recording = recording,
			       .fault = fault,
			       .action = recording_action_at(recording, fault->action),
			       .reg = gpu_register_by_id(recording->sku->interface, fault->reg) };
	struct diag place, cause;

	/* libgr has no status of its own for this limit. */
	if (fault->status == GR_E_MALFORMED && fault->expected == GR_MAX_MAPPINGS_CROSSED) {
		diag_set(diag,
			 "%s: mappings: its ranges cross more than the limit of %d borders between "
			 "them; use fewer, larger mappings [too-large]",
			 name, GR_MAX_MAPPINGS_CROSSED);
		return;
	}
	scene.register_name = scene.reg ? scene.reg->name : "an unknown register";
	scene.port_name = fault->port < recording->ports.count
				  ? recording->ports.items[fault->port].name
				  : "?";
	explain_place(name, &scene, &place);
	if (fault->status < GR_E_ARGUMENT)
		explain_rule(&scene, &cause);
	else
		explain_replay(&scene, &cause);
	diag_set(diag, "%s: %s%s%s [%s]", place.text, cause.text, detail ? "; " : "",
		 detail ? detail : "", gr_status_name(fault->status));
}
