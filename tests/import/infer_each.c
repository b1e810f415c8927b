/*
 * infer-each CONTAINER WEIGHT-FOLDER SEED [INPUT OUTPUT]...
 * Runs init once and infer for each input, in one process, on pages that come full of junk.
 */
#include "base/file.h"
#include "base/output.h"
#include "cli/print.h"
#include "recording/file.h"
#include "replay/player.h"
#include "replay/tensor/read.h"

static struct player player;
static struct recording recording;
static struct diag diag;

static void require(bool ok)
{
	if (!ok) {
		diag_report(&diag);
		exit(1);
	}
}

static uint32_t port_with(enum gr_role role)
{
	uint32_t index = 0;

	while (recording.ports.items[index].role != role)
		index++;
	return index;
}

static void initialise(const char *folder)
{
	byte_array *weights = xcalloc(recording.ports.count, sizeof(*weights));

	for (uint32_t i = 0; i < recording.ports.count; i++) {
		const struct port *port = &recording.ports.items[i];

		if (port->role != GR_ROLE_WEIGHT)
			continue;
		char *path = xasprintf("%s/%s.bin", folder, port->name);

		require(tensor_read(path, port, &weights[i], NULL, &diag));
		gr_bind_input(player.gr, i, weights[i].items, weights[i].count);
		free(path);
	}
	require(player_replay(&player, gr_find_entry(player.gr, "init"), &diag));
	for (uint32_t i = 0; i < recording.ports.count; i++) {
		gr_bind_input(player.gr, i, NULL, 0);
		free(weights[i].items);
	}
	free(weights);
}

static void infer(const char *input_path, const char *output_path)
{
	uint32_t in = port_with(GR_ROLE_INPUT), out = port_with(GR_ROLE_OUTPUT);
	size_t size = port_size(&recording.ports.items[out]);
	uint8_t *output = xcalloc(size, 1);
	byte_array input;

	require(tensor_read(input_path, &recording.ports.items[in], &input, NULL, &diag));
	gr_bind_input(player.gr, in, input.items, input.count);
	gr_bind_output(player.gr, out, output, size);
	require(player_replay(&player, gr_find_entry(player.gr, "infer"), &diag));
	require(file_write(output_path, output, size, &diag));
	free(input.items);
	free(output);
}

int main(int argc, char **argv)
{
	byte_array container;

	if (argc < 4)
		return 2;
	uint64_t seed = strtoull(argv[3], NULL, 10);
	const struct player_options options = {
		.platform = { .model.timing_seed = seed, .page_seed = seed, .dirty_pages = true }
	};

	require(file_read(argv[1], RECORDING_MAX_FILE_SIZE, &container, &diag) &&
		recording_parse(argv[1], &container, &recording, &diag) &&
		player_open(&player, argv[1], container, &options, &diag));
	initialise(argv[2]);
	for (int i = 4; i + 1 < argc; i += 2)
		infer(argv[i], argv[i + 1]);
	player_close(&player);
	recording_free(&recording);
	return 0;
}
