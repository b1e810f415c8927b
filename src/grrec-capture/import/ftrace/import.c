/* Puts a trace's steps, dumps and ports together as the entries `init` and `infer`. */
#include <inttypes.h>

#include "analysis/split.h"
#include "analysis/walk.h"
#include "base/bytes.h"
#include "base/progress.h"
#include "gpu/interface/v3d/v3d.h"
#include "recording/sequence.h"
#include "recording/verify.h"
#include "src/grrec-capture/import/common.h"
#include "src/grrec-capture/import/ftrace/files.h"

struct importer {
	struct ftrace trace;
	struct recording *recording;
	struct diag *diag;
	struct entry *entry;
	ftrace_indices port_buffers;
	bool *dumped_ports;      /* some dump has held all their bytes */
	const char *overwritten; /* an input whose buffer a later job's dump restores */
	struct ranges ever_mapped;
	uint64_t time_ns; /* of the latest event so far */
	size_t job, first_repeated;
};

/* Jobs that overlapped come one after the other, so an event may be older than the last. */
static struct action *emit(struct importer *importer, const struct ftrace_event *event,
			   struct action action)
{
	action.origin = event->line;
	action.delay_ns =
		MIN(event->time_ns - MIN(event->time_ns, importer->time_ns), GR_MAX_DELAY_NS);
	importer->time_ns = MAX(importer->time_ns, event->time_ns);
	return entry_add(importer->entry, action);
}

static void emit_access(struct importer *importer, const struct ftrace_event *event)
{
	struct action access = { .opcode = event->kind == FTRACE_WRITE ? GR_OP_WRITE : GR_OP_READ,
				 .reg = event->reg->id,
				 .value = event->value,
				 .mask = event->mask };

	if (event->kind == FTRACE_WAIT) {
		access.opcode = GR_OP_WAIT;
		access.timeout_us = DEFAULT_WAIT_TIMEOUT_US;
	}
	emit(importer, event, access);
}

static const struct ftrace_buffer *buffer_of(const struct importer *importer, size_t port)
{
	return &importer->trace.buffers.items[importer->port_buffers.items[port]];
}

static bool add_dump(struct importer *importer, const struct ftrace_event *event,
		     struct ranges *restored)
{
	struct ftrace_dump dump;
	bool ok = ftrace_dump_read(&importer->trace, event, &dump, importer->diag);

	for (size_t i = 0; ok && i < dump.regions.count; i++) {
		const struct ftrace_region *region = &dump.regions.items[i];

		ok = ranges_cover(&importer->ever_mapped, region->address, region->size) ||
		     diag_fail(importer->diag,
			       "%s: the region at 0x%" PRIx64 ", of %" PRIu64
			       " bytes, is not mapped by line %u of " FTRACE_LOG
			       "; start tracing before the program, and take the dumps from the "
			       "same run",
			       dump.path, region->address, region->size, event->line);
		if (region->byte_count)
			upload_append(entry_add_upload(importer->entry, event->line),
				      region->address, region->bytes, region->byte_count);
		if (region->byte_count < region->size)
			entry_add(importer->entry,
				  (struct action){ .opcode = GR_OP_FILL,
						   .origin = event->line,
						   .address = region->address + region->byte_count,
						   .size = region->size - region->byte_count });
		ranges_add(restored, region->address, region->size);
	}
	ftrace_dump_free(&dump);
	return ok;
}

/* A port goes in before the first job that can see it, and again over each dump. */
static void copy_in(struct importer *importer, struct ranges *restored)
{
	for (size_t i = 0; i < importer->recording->ports.count; i++) {
		const struct port *port = &importer->recording->ports.items[i];
		const struct ftrace_buffer *buffer = buffer_of(importer, i);
		bool first = importer->job == buffer->first_job ||
			     importer->job == importer->first_repeated;

		if (port->role == GR_ROLE_OUTPUT || importer->job < buffer->first_job ||
		    importer->job >= buffer->end_job)
			continue;
		bool dumped = ranges_touch(restored, port->address, port_span(port));

		importer->dumped_ports[i] |= ranges_cover(restored, port->address, port_span(port));
		if (dumped && !first && port->role == GR_ROLE_INPUT)
			importer->overwritten = port->name;
		if (dumped || (first && port->role != GR_ROLE_WEIGHT))
			import_copy_in(importer->recording, importer->entry, i);
	}
}

/* The handler is the one that the job would have had alone. A check for faults is added. */
static void add_bracket(struct importer *importer, const struct ftrace_step *job)
{
	struct ftrace_event status = job->interrupt, clear = status;

	entry_add(importer->entry,
		  (struct action){ .opcode = GR_OP_BEGIN_JOB, .origin = job->event.line });
	ARRAY_FOR_EACH(event, job->before)
		if (event->kind == FTRACE_WRITE)
			emit_access(importer, event);
	emit_access(importer, &job->event);
	emit(importer, &status,
	     (struct action){
		     .opcode = GR_OP_WAIT_INTERRUPT,
		     .line = job->operation->line,
		     .timeout_us = sequence_job_timeout_us(status.time_ns - job->event.time_ns) });
	status.value = clear.value = job->operation->bits;
	clear.kind = FTRACE_WRITE;
	clear.reg = gpu_register_by_id(&v3d_interface, status.reg->id == V3D_HUB_INT_STS
							       ? V3D_HUB_INT_CLR
							       : V3D_CTL_INT_CLR);
	emit_access(importer, &status);
	emit_access(importer, &clear);
	emit(importer, &status, (struct action){ .opcode = GR_OP_END_INTERRUPT });
	ARRAY_FOR_EACH(event, job->after)
		emit_access(importer, event);
	entry_add(importer->entry, (struct action){ .opcode = GR_OP_READ,
						    .origin = job->event.line,
						    .reg = V3D_HUB_INT_STS,
						    .mask = V3D_HUB_INT_MMU });
	entry_add(importer->entry,
		  (struct action){ .opcode = GR_OP_END_JOB, .origin = job->event.line });
}

/* The recorder dumps after it has emptied the caches. The bytes go in before that. */
static bool add_job(struct importer *importer, const struct ftrace_step *job)
{
	struct ranges restored = { 0 };
	bool ok = true;

	progress_show("adding job", importer->job + 1, importer->trace.job_count);
	if (importer->job == importer->first_repeated)
		importer->entry = recording_add_entry(importer->recording, DEFAULT_ENTRY);
	ARRAY_FOR_EACH(event, job->before)
		ok = ok && (event->kind == FTRACE_WRITE || add_dump(importer, event, &restored));
	copy_in(importer, &restored);
	ranges_free(&restored);
	add_bracket(importer, job);
	importer->job++;
	for (size_t i = 0; i < importer->recording->ports.count; i++) {
		enum gr_role role = importer->recording->ports.items[i].role;

		if ((role == GR_ROLE_OUTPUT || role == GR_ROLE_STATE) &&
		    buffer_of(importer, i)->end_job == importer->job)
			import_copy_out(importer->entry, i);
	}
	return ok;
}

/* Linux maps every buffer for writing. */
static void add_map(struct importer *importer, const struct ftrace_step *step)
{
	struct region buffer = { step->event.address, step->event.size, GR_ACCESS_WRITE };

	emit(importer, &step->event, region_map_action(&buffer));
	ARRAY_PUSH(importer->recording->buffers, buffer);
	ranges_add(&importer->ever_mapped, buffer.address, buffer.size);
	for (size_t i = 0; i < importer->recording->ports.count; i++)
		if (importer->recording->ports.items[i].role == GR_ROLE_WEIGHT &&
		    importer->port_buffers.items[i] == step->buffer)
			import_copy_in(importer->recording, importer->entry, i);
}

static bool add_steps(struct importer *importer)
{
	importer->dumped_ports = xcalloc(importer->recording->ports.count, sizeof(bool));
	importer->entry = recording_add_entry(importer->recording, INIT_ENTRY);
	importer->time_ns = importer->trace.events.items[0].time_ns;
	sequence_add_start(importer->recording, importer->entry);
	ARRAY_FOR_EACH(step, importer->trace.steps) {
		const struct ftrace_event *event = &step->event;

		if (step->operation) {
			if (!add_job(importer, step))
				return false;
		} else if (event->kind == FTRACE_MAP) {
			add_map(importer, step);
		} else if (event->kind == FTRACE_UNMAP) {
			emit(importer, event,
			     (struct action){ .opcode = GR_OP_UNMAP,
					      .address = event->address,
					      .size = event->size });
		} else if (event->kind == FTRACE_WRITE) {
			emit(importer, event,
			     (struct action){ .opcode = GR_OP_FLUSH,
					      .scope = GR_FLUSH_TRANSLATIONS });
		} else {
			emit_access(importer, event);
		}
	}
	return true;
}

/* Vulkan drivers read the core's identity. The hub's shows only as the kernel's driver starts. */
static bool check_gpu(struct importer *importer)
{
	const struct gpu_sku *sku = importer->recording->sku;

	ARRAY_FOR_EACH(event, importer->trace.events)
		if (event->kind == FTRACE_READ &&
		    (event->reg->id == V3D_HUB_IDENT1 || event->reg->id == V3D_CTL_IDENT0) &&
		    event->value != gpu_sku_constant(sku, event->reg->id))
			return diag_fail(importer->diag,
					 "%s:%u: %s is 0x%08" PRIx32
					 ", so this is not a %s, the only V3D that is described "
					 "[gpu-unknown]",
					 importer->trace.path, event->line, event->reg->name,
					 event->value, sku->name);
	return true;
}

static bool check_recorded_values(struct importer *importer, const struct manifest *manifest)
{
	for (size_t i = 0; manifest && i < manifest->ports.count; i++) {
		const struct manifest_port *wanted = &manifest->ports.items[i];

		if (wanted->port.role != GR_ROLE_OUTPUT &&
		    !import_check_value(&wanted->port, importer->dumped_ports[i], importer->diag))
			return diag_wrap(importer->diag, "%s:%u: ", manifest->name, wanted->line);
	}
	return true;
}

/* Unrelated bytes do not decode as far as a program's end. */
static bool check_shaders(struct importer *importer)
{
	struct walk walk;
	bool ok = true;

	for (walk_start(&walk, importer->recording); ok && walk_next(&walk);) {
		ARRAY_FOR_EACH(job, walk.chain.jobs) {
			const struct walk_shader *shader = walk_shader(&walk, job);

			progress_show("decoding job", walk.job_number + 1,
				      importer->trace.job_count);
			ok = (walk.decoded && shader->decodes) ||
			     diag_fail(importer->diag,
				       "%s:%" PRIu64 ": job %zu, with its shader at 0x%" PRIx64
				       ": %s; its dump is garbled, or is from another run, so "
				       "record the trace again",
				       importer->trace.path, walk.action->origin, walk.job_number,
				       job->shader,
				       walk.decoded ? shader->problem : walk.problem.text);
		}
	}
	walk_free(&walk);
	return ok;
}

/* After the steps are found, since they can say more exactly where a trace was cut. */
static bool check_whole(const struct importer *importer)
{
	return !importer->trace.missing_events ||
	       diag_fail(importer->diag,
			 "%s: it has %" PRIu64 " events fewer than its header counts, so jobs may "
			 "be missing; copy it again, or remove that line if you cut it on purpose",
			 importer->trace.path, importer->trace.missing_events);
}

static bool check_inputs_survive(const struct importer *importer)
{
	return !importer->overwritten ||
	       diag_fail(importer->diag,
			 "%s: the buffer of input '%s' is dumped before more than one job, so the "
			 "later ones would see the traced run's results there; record the program "
			 "live",
			 importer->trace.path, importer->overwritten);
}

bool ftrace_import(const char *folder, const struct manifest *manifest, struct recording *out,
		   struct diag *diag)
{
	struct importer importer = { .recording = out, .diag = diag };

	recording_start(out, gpu_sku_by_name("v3d-4.2"));
	out->source = xstrdup(FTRACE_LOG);
	/* A garbled line can spell an access that no recording may make, so verify too. */
	bool ok = ftrace_read(folder, &importer.trace, diag) && check_gpu(&importer) &&
		  ftrace_find_steps(&importer.trace, diag) && check_whole(&importer) &&
		  check_manifest_gpu(manifest, out->sku, diag) &&
		  ftrace_add_ports(&importer.trace, manifest, out, &importer.port_buffers, diag) &&
		  import_first_job(manifest, importer.trace.job_count, &importer.first_repeated,
				   diag) &&
		  add_steps(&importer) && check_inputs_survive(&importer) &&
		  check_recorded_values(&importer, manifest) &&
		  recording_verify_as_container(folder, out, diag) &&
		  recording_check_work(folder, out, diag) && check_shaders(&importer) &&
		  (!manifest || recording_split(out, manifest, diag)) &&
		  ftrace_forget_results(importer.trace.path, out, diag);

	free(importer.dumped_ports);
	ARRAY_FREE(importer.port_buffers);
	ranges_free(&importer.ever_mapped);
	ftrace_free(&importer.trace);
	if (!ok)
		recording_free(out);
	return ok;
}
