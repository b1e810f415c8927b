#include "runner/network.h"

#include "base/clock.h"
#include "recording/file.h"

bool timed_network_check(const struct timed_network *timed, enum gr_status status,
			 struct diag *diag)
{
	if (!status)
		return true;
	diag_set(diag, "%s", gr_last_error()->message);
	return timed->service && status != GR_E_SYSTEM && diag_in_file(diag, timed->service);
}

static bool bind(void *context, uint32_t port, bool is_input, void *data, size_t size,
		 struct diag *diag)
{
	const struct timed_network *timed = context;
	enum gr_status status = is_input ? gr_network_bind_input(timed->network, port, data, size)
					 : gr_network_bind_output(timed->network, port, data, size);

	return !data || timed_network_check(timed, status, diag);
}

static bool replay(void *context, uint32_t entry, struct diag *diag)
{
	struct timed_network *timed = context;
	uint64_t start_ns = clock_now_ns(NULL);
	enum gr_status status = gr_network_run(timed->network, entry);

	stopwatch_stop(&timed->stopwatch);
	*(entry_is_init(&timed->recording.entries.items[entry]) ? &timed->init_ns
								: &timed->run_ns) +=
		clock_now_ns(NULL) - start_ns;
	return timed_network_check(timed, status, diag);
}

/* The file is decoded only once the device has taken it, so that the device alone judges it. */
bool timed_network_open(struct timed_network *timed, struct gr_device *device, const char *name,
			const byte_array *bytes, const struct gr_network_options *options,
			struct diag *diag)
{
	uint64_t start_ns = clock_now_ns(NULL);
	enum gr_status status = gr_network_open_bytes(&timed->network, device, name, bytes->items,
						      bytes->count, options);

	timed->load_ns = clock_now_ns(NULL) - start_ns;
	timed->runner = (struct vector_runner){ name, timed, bind, replay };
	return timed_network_check(timed, status, diag) &&
	       elf_outline(name, bytes, &timed->recording, diag);
}

void timed_network_close(struct timed_network *timed)
{
	gr_network_close(timed->network);
	recording_free(&timed->recording);
	ARRAY_FREE(timed->stopwatch.action_ns);
}
