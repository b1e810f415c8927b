/* Replays a container on the files that the example programs take, which hold many inputs each. */

#include "base/bytes.h"
#include "base/file.h"
#include "base/output.h"
#include "cli/tool.h"
#include "examples/times.h"
#include "recording/file.h"
#include "replay/player.h"

enum {
	OPTION_ENTRY = 256,
	OPTION_TIMES
};

struct port_file {
	const char *name, *path;
	bool is_output;
	bool each_run; /* weights and state move once */
	uint32_t port;
	size_t size;
	byte_array contents;
};

struct replayer {
	const char *container, *times_path;
	ARRAY(const char *) entry_names;
	ARRAY(uint32_t) entries;
	ARRAY(struct port_file) files;
	size_t runs; /* 0 until an input has set it */
	struct player player;
	struct times times;
};

static bool read_input(struct replayer *replayer, struct port_file *file, struct diag *diag)
{
	if (!file_read(file->path, RECORDING_MAX_FILE_SIZE, &file->contents, diag))
		return false;
	if (file->each_run && !replayer->runs)
		replayer->runs = MAX(file->contents.count / file->size, 1);
	size_t count = file->each_run ? replayer->runs : 1;

	return file->contents.count == count * file->size ||
	       diag_fail(diag, "%s: has %zu bytes, but port '%s' takes %zu times %zu",
			 file_display_name(file->path), file->contents.count, file->name, count,
			 file->size);
}

static bool open_port(struct replayer *replayer, struct port_file *file, struct diag *diag)
{
	struct gr_port_info info = { .struct_size = sizeof(info) };

	file->port = gr_find_port(replayer->player.gr, file->name);
	if (gr_get_port(replayer->player.gr, file->port, &info))
		return diag_fail(diag, "%s: there is no port '%s'; grdump lists them",
				 replayer->player.name, file->name);
	file->size = info.size;
	file->each_run = info.role == GR_ROLE_INPUT || info.role == GR_ROLE_OUTPUT;
	return file->is_output || read_input(replayer, file, diag);
}

static bool bind_port(struct replayer *replayer, struct port_file *file, struct diag *diag)
{
	struct gr *gr = replayer->player.gr;
	size_t offset = file->each_run ? replayer->times.runs * file->size : 0;

	if (file->contents.count == offset)
		bytes_extend(&file->contents, file->size);
	uint8_t *data = file->contents.items + offset;

	if (file->is_output ? gr_bind_output(gr, file->port, data, file->size)
			    : gr_bind_input(gr, file->port, data, file->size))
		return diag_fail(diag, "%s: port '%s' cannot be %s", replayer->player.name,
				 file->name, file->is_output ? "saved" : "supplied");
	return true;
}

static bool choose_entries(struct replayer *replayer, struct diag *diag)
{
	struct gr *gr = replayer->player.gr;

	ARRAY_FOR_EACH(name, replayer->entry_names) {
		if (gr_find_entry(gr, *name) == GR_NONE)
			return diag_fail(diag, "%s: there is no entry '%s'; grdump lists them",
					 replayer->player.name, *name);
		ARRAY_PUSH(replayer->entries, gr_find_entry(gr, *name));
	}
	for (uint32_t i = 0; !replayer->entry_names.count && gr_entry_name(gr, i); i++)
		if (i != gr_find_entry(gr, INIT_ENTRY))
			ARRAY_PUSH(replayer->entries, i);
	return true;
}

static bool load(struct replayer *replayer, struct diag *diag)
{
	byte_array container;

	if (!file_read(replayer->container, RECORDING_MAX_FILE_SIZE, &container, diag) ||
	    !player_open(&replayer->player, file_display_name(replayer->container), container, NULL,
			 diag))
		return false;
	ARRAY_FOR_EACH(file, replayer->files)
		if (!open_port(replayer, file, diag))
			return false;
	return choose_entries(replayer, diag);
}

static bool start(struct replayer *replayer, struct diag *diag)
{
	uint32_t init = gr_find_entry(replayer->player.gr, INIT_ENTRY);
	uint64_t before = times_now();
	bool ok = init == GR_NONE || player_replay(&replayer->player, init, diag);

	replayer->times.first_dispatch = times_now();
	replayer->times.weights = replayer->times.first_dispatch - before;
	return ok;
}

static bool run_once(struct replayer *replayer, struct diag *diag)
{
	ARRAY_FOR_EACH(file, replayer->files)
		if (!bind_port(replayer, file, diag))
			return false;
	if (!replayer->times.runs && !start(replayer, diag))
		return false;
	ARRAY_FOR_EACH(entry, replayer->entries)
		if (!player_replay(&replayer->player, *entry, diag))
			return false;
	times_note_result(&replayer->times);
	return true;
}

/* Either every output appears or none does. */
static bool save(const struct replayer *replayer, struct diag *diag)
{
	struct output *outputs = xcalloc(replayer->files.count + 1, sizeof(*outputs));
	size_t count = 0;
	bool ok = true;

	ARRAY_FOR_EACH(file, replayer->files) {
		ok = ok && (!file->is_output || output_open(&outputs[count], file->path, diag));
		if (ok && file->is_output)
			fwrite(file->contents.items, 1, file->contents.count,
			       outputs[count++].stream);
	}
	ok = ok && times_finish_outputs(&replayer->times, "libgr", replayer->times_path, outputs,
					count, diag);
	for (size_t i = 0; i <= count; i++)
		output_discard(&outputs[i]);
	free(outputs);
	return ok;
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
	struct replayer *replayer = state->input;

	if (key == 'i' || key == 'O') {
		const char *path = tool_pair(state, key == 'i' ? "-i" : "-O", argument);

		ARRAY_PUSH(replayer->files, (struct port_file){ .name = argument,
								.path = path,
								.is_output = key == 'O' });
	} else if (key == OPTION_ENTRY) {
		ARRAY_PUSH(replayer->entry_names, argument);
	} else if (key == OPTION_TIMES) {
		replayer->times_path = argument;
	} else if (key == ARGP_KEY_ARG && !replayer->container) {
		replayer->container = argument;
	} else if (key == ARGP_KEY_NO_ARGS) {
		tool_usage_error(state, "name the container");
	} else {
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

static const struct argp_option option_table[] = {
	{ "input", 'i', "PORT=FILE", 0, "Supply an input for each run, or weights or state", 0 },
	{ "output", 'O', "PORT=FILE", 0, "Save each run's output, or the final state", 0 },
	{ "entry", OPTION_ENTRY, "NAME", 0, "Make up a run of these entries (default: all)", 0 },
	{ "times", OPTION_TIMES, "FILE", 0, "Write times and peak memory to FILE, as JSON", 0 },
	{ 0 }
};

static const struct argp argp = {
	.options = option_table,
	.parser = parse_option,
	.args_doc = "CONTAINER",
	.doc = "Replay a container on the software GPU, once for each input that the files hold."
};

int main(int argc, char **argv)
{
	struct replayer replayer = { .times = times_start() };
	struct diag diag;

	tool_start("replay", &argp, argc, argv, &replayer);
	bool ok = load(&replayer, &diag);

	while (ok && replayer.times.runs < MAX(replayer.runs, 1))
		ok = run_once(&replayer, &diag);
	ok = ok && save(&replayer, &diag);
	player_close(&replayer.player);
	ARRAY_FOR_EACH(file, replayer.files)
		ARRAY_FREE(file->contents);
	ARRAY_FREE(replayer.files);
	ARRAY_FREE(replayer.entries);
	ARRAY_FREE(replayer.entry_names);
	return tool_finish(ok, &diag);
}
