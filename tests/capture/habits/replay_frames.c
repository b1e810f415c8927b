/*
 * replay-frames CONTAINER INPUT OUTPUT
 * Runs init once, and the other entries for each frame of the port x. Prints a line for each frame,
 * which is empty unless libgr refused it, and writes a frame of the port y either way.
 */
#include "base/file.h"
#include "base/output.h"
#include "cli/tool.h"
#include "recording/file.h"
#include "replay/player.h"

static bool replay_frames(struct player *player, const struct recording *recording,
			  const byte_array *input, byte_array *output, struct diag *diag)
{
	const struct port *x = recording_find_port(recording, "x"),
			  *y = recording_find_port(recording, "y");
	uint32_t first = entry_is_init(recording->entries.items);

	if (!x || !y)
		return diag_fail(diag, "it lacks the port x or y");
	if (first && !player_replay(player, 0, diag))
		return false;
	for (size_t done = 0; done + port_size(x) <= input->count; done += port_size(x)) {
		bool ok = true;

		gr_bind_input(player->gr, (uint32_t)(x - recording->ports.items),
			      input->items + done, port_size(x));
		gr_bind_output(player->gr, (uint32_t)(y - recording->ports.items),
			       bytes_extend(output, port_size(y)), port_size(y));
		for (uint32_t entry = first; ok && entry < recording->entries.count; entry++)
			ok = player_replay(player, entry, diag);
		puts(ok ? "" : diag_message(diag).text);
	}
	return true;
}

int main(int argc, char **argv)
{
	const struct player_options options = { .platform = { .model.host_threads = 1,
							      .dirty_pages = true } };
	struct recording recording = { 0 };
	struct player player = { 0 };
	byte_array container, input = { 0 }, output = { 0 };
	struct diag diag;

	if (argc != 4)
		return EXIT_USAGE;
	bool ok = recording_read(argv[1], &recording, &diag) &&
		  recording_open_file(argv[1], &container, &diag) &&
		  player_open(&player, argv[1], container, &options, &diag) &&
		  file_read(argv[2], SIZE_MAX, &input, &diag) &&
		  replay_frames(&player, &recording, &input, &output, &diag) &&
		  file_write(argv[3], output.items, output.count, &diag);

	player_close(&player);
	recording_free(&recording);
	ARRAY_FREE(input);
	ARRAY_FREE(output);
	return tool_finish(ok, &diag);
}
