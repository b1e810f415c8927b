#include "replay/player.h"

#include "base/bytes.h"
#include "base/progress.h"
#include "recording/file.h"
#include "recording/mappings.h"
#include "recording/verify.h"

enum {
	MIB = 1 << 20
};

/* Only a failure needs the names and origins, so only then is the whole file decoded. */
static bool explain(struct player *player, struct diag *diag)
{
	struct gr_fault fault = { .struct_size = sizeof(fault) };
	struct recording recording;

	gr_get_fault(player->gr, &fault);
	if (player->container.items
		    ? elf_outline(player->name, &player->container, &recording, diag)
		    : sketch_outline(player->name, &player->sketch, &recording, diag))
		fault_explain(player->name, &recording, &fault,
			      model_take_fault(player->platform.model), diag);
	recording_free(&recording);
	return false;
}

static struct player *player_of(void *context)
{
	return (void *)((char *)context - offsetof(struct player, platform));
}

static unsigned wait_showing_progress(void *context, unsigned lines, uint64_t timeout_ns)
{
	const struct player *player = player_of(context);

	progress_show(player->progress, model_counters(player->platform.model)->chains, 0);
	return player->quiet.wait_interrupt(context, lines, timeout_ns);
}

static enum gr_status wait_for_jobs_showing_progress(void *context, struct gr_hosted_job *job,
						     uint64_t patience_ns)
{
	const struct player *player = player_of(context);

	progress_show(player->progress, model_counters(player->platform.model)->chains, 0);
	return player->quiet_host.wait_job(context, job, patience_ns);
}

/* Clearing, inflating and copying weights runs no job, but libgr syncs all that it writes. */
static void sync_showing_progress(void *context, void *cpu, size_t size, enum gr_sync direction)
{
	struct player *player = player_of(context);

	for (size_t done = 0, part; done < size; done += part) {
		uint64_t before = player->written_bytes / MIB;

		part = MIN(size - done, MIB);
		if (player->quiet.sync)
			player->quiet.sync(context, (uint8_t *)cpu + done, part, direction);
		player->written_bytes += direction == GR_SYNC_FOR_GPU ? part : 0;
		if (player->written_bytes / MIB != before)
			progress_show("MiB written to GPU memory", player->written_bytes / MIB, 0);
	}
}

static void show_progress(struct player *player)
{
	struct gr_platform *callbacks = &player->platform.callbacks;

	player->quiet = *callbacks;
	player->quiet_host = player->platform.host;
	player->platform.host.wait_job = wait_for_jobs_showing_progress;
	callbacks->sync = sync_showing_progress;
	if (callbacks->wait_interrupt)
		callbacks->wait_interrupt = wait_showing_progress;
}

static bool bind(void *context, uint32_t port, bool is_input, void *data, size_t size,
		 struct diag *diag)
{
	struct player *player = context;
	enum gr_status status = is_input ? gr_bind_input(player->gr, port, data, size)
					 : gr_bind_output(player->gr, port, data, size);

	return !data || player_report(player, GR_NONE, status, diag);
}

static bool replay(void *player, uint32_t entry, struct diag *diag)
{
	return player_replay(player, entry, diag);
}

/* libgr moves every byte of a plain upload through this callback. */
static void copy(void *context, void *target, const void *source, size_t size)
{
	const struct player *player = player_of(context);
	size_t offset = (uintptr_t)source - (uintptr_t)player->sketch.bytes.items;

	if (offset < player->sketch.bytes.count) {
		sketch_read(&player->sketch, offset, target, size);
	} else {
		player->copy(context, target, source, size);
		stores_note_read(size);
	}
}

static bool load(struct player *player, const byte_array *file, const struct recording *header,
		 const struct player_options *options, struct diag *diag)
{
	struct player_options chosen = options ? *options : (struct player_options){ 0 };
	struct gr_platform *callbacks = &player->platform.callbacks;

	player->runner = (struct vector_runner){ player->name, player, bind, replay };
	player->progress = chosen.progress;
	chosen.runtime.struct_size = sizeof(chosen.runtime);
	player->sku = chosen.sku ? chosen.sku : recording_gpu(header);
	model_platform_start(&player->platform, player->sku, &chosen.platform);
	/* The tools stand for a small device, on which libgr inflates in place. */
	callbacks->inflate = NULL;
	player->copy = callbacks->copy;
	callbacks->copy = copy;
	if (player->sketch.bytes.items)
		callbacks->checksum = sketch_checksum;
	if (chosen.progress)
		show_progress(player);
	if (chosen.adapt)
		chosen.adapt(&player->platform, chosen.adapter);
	if (model_platform_init(&player->platform, &player->gr,
				interface_backend(header->sku->interface), &chosen.runtime))
		out_of_memory();
	enum gr_status status = gr_load(player->gr, file->items, file->count);

	while (status == GR_E_NO_MEMORY && chosen.load_retries--)
		status = gr_load(player->gr, file->items, file->count);
	/* libgr stops at the first register that differs; the model's description has them all. */
	if (status == GR_E_GPU_MISMATCH &&
	    !recording_fits_gpu(player->name, header, player->sku, diag))
		return false;
	return !status || explain(player, diag);
}

bool player_open(struct player *player, const char *name, byte_array container,
		 const struct player_options *options, struct diag *diag)
{
	struct recording header;

	*player = (struct player){ .name = name, .container = container };
	return elf_peek(name, &container, &header, diag) &&
	       load(player, &container, &header, options, diag);
}

bool player_open_recording(struct player *player, const char *name,
			   const struct recording *recording, const struct player_options *options,
			   struct diag *diag)
{
	struct recording linked;

	*player = (struct player){ .name = name };
	recording_borrow(&linked, recording);
	bool ok = recording_check(&linked, diag) && recording_make_container(&linked, diag) &&
		  sketch_make(&linked, true, &player->sketch, diag);

	recording_free_borrowed(&linked);
	return ok ? load(player, &player->sketch.bytes, recording, options, diag)
		  : diag_in_file(diag, name);
}

void player_close(struct player *player)
{
	gr_cleanup(player->gr);
	if (player->progress)
		progress_clear();
	model_platform_stop(&player->platform);
	store_close_file(&player->container);
	sketch_free(&player->sketch);
	player->gr = NULL;
	profile_free(&player->profile);
}

bool player_report(struct player *player, uint32_t entry, enum gr_status status, struct diag *diag)
{
	if (status)
		return explain(player, diag);
	/* The model notices misuse that a chip would answer with wrong results. */
	const char *fault = model_take_fault(player->platform.model);

	if (fault && entry == GR_NONE)
		return diag_fail_in(diag, player->name, 0, "%s", fault);
	return !fault || diag_fail(diag, "%s", fault) ||
	       diag_at(diag, "entry '%s'", gr_entry_name(player->gr, entry)) ||
	       diag_in_file(diag, player->name);
}

void player_start_profile(struct player *player, const struct recording *recording)
{
	profile_open(&player->profile, recording, player->sku, player->platform.model);
}

enum gr_status player_run(struct player *player, uint32_t entry)
{
	if (!player->profile.model)
		return gr_replay(player->gr, entry);
	profile_begin_entry(&player->profile, entry);
	enum gr_status status = gr_replay(player->gr, entry);

	profile_end_entry(&player->profile);
	return status;
}

bool player_replay(struct player *player, uint32_t entry, struct diag *diag)
{
	return player_report(player, entry, player_run(player, entry), diag);
}
