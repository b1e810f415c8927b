/*
 * unmoved FOLDER: lowers a raw trace as if the driver had put every buffer where it was before, and
 * prints why the recording is fixed-address. It fails if the recording is relocatable.
 */
#include <stdio.h>

#include "capture/lower/lower.h"

int main(int argc, char **argv)
{
	static struct capture capture, twin;
	static struct lowered lowered;
	struct diag diag = { 0 };

	if (argc != 2 || !raw_read(argv[1], &capture, &diag) || !raw_read(argv[1], &twin, &diag))
		return EXIT_FAILURE;
	struct trace *moved = (struct trace *)capture_find_trace(&capture, TRACE_MOVED);
	struct trace *spare = (struct trace *)capture_find_trace(&twin, TRACE_MOVED)->repeats;
	struct trace unmoved = *spare;

	unmoved.kind = TRACE_MOVED;
	unmoved.repeats = moved->repeats;
	*spare = *moved;
	*moved = unmoved;
	bool ok = lower_capture(&capture, &lowered, &diag) == LOWER_OK &&
		  !lowered.recording.relocatable;

	printf("%s%s\n", diag_message(&diag).text, lowered.why_fixed.text);
	lowered_free(&lowered);
	capture_free(&capture);
	capture_free(&twin);
	return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
