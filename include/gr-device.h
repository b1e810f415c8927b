/*
 * The one way in for a program on Linux: open a device by name, load a file on it, and run it.
 * libgr-device(3) has an example.
 *
 *	gr_device_open(&device, NULL);
 *	gr_network_open(&network, device, "net.gr", NULL);
 *	gr_network_bind_input(network, gr_network_find_port(network, "image"), image, size);
 *	gr_network_bind_output(network, gr_network_find_port(network, "scores"), scores, size);
 *	if (gr_network_run(network, GR_EVERY_ENTRY))
 *		puts(gr_last_error()->message);
 *
 * A network serves one thread at a time. Different networks may be used at once, on one device too.
 * No call prints or ends the process.
 */
#ifndef GR_DEVICE_H
#define GR_DEVICE_H

#include <gr.h>

#ifdef __cplusplus
extern "C" {
#endif

struct gr_device;
struct gr_network;

/* The library provides this struct, so later versions may add members at its end. */
struct gr_error {
	enum gr_status status;
	enum gr_reason reason;
	int system_error;    /* This is the errno behind the failure, or 0. */
	const char *name;    /* This is what gr_status_name() gives. */
	const char *message; /* It is one line, which names the file, the place and the cause. */
};

/* Describes the calling thread's last failure, until its next. GR_PENDING is no failure. */
const struct gr_error *gr_last_error(void);

/*
 * The name is "drm", "kernel", "optee", "uio" or "daemon", each perhaps with ":PATH"; or "model",
 * perhaps with ":GPU". "best" or NULL takes the first of those that this machine has. It returns
 * GR_OK, GR_E_ARGUMENT for an unknown name, GR_E_SYSTEM or GR_E_NO_MEMORY.
 */
enum gr_status gr_device_open(struct gr_device **device, const char *name);
/* Gives the kind of device, such as "drm". */
const char *gr_device_name(const struct gr_device *device);
/* The device lasts until its networks are closed too. It takes NULL. */
void gr_device_close(struct gr_device *device);

/* Zero selects each default. A service refuses the limits, the retries and `note_action`. */
struct gr_network_options {
	size_t struct_size;
	uint64_t memory_cap, time_cap_ns, job_timeout_us; /* These are as in struct gr_options. */
	int separate_jobs;
	uint32_t retries; /* A failed entry is undone and tried again up to so many times. */
	/* Called with each failure that is about to be retried, on the thread that runs the entry.
	 */
	void (*note_retry)(void *context, const struct gr_error *error);
	void *context;
	/* Called before each action, with its number in the file, on that thread too. */
	void (*note_action)(void *context, uint32_t action);
};

/*
 * Each loads a container; `options` may be NULL. The file may be replaced afterwards. Bytes must
 * stay valid and unchanged until the network is closed, and `name` stands for them in messages.
 * Each returns as gr_load() does, or GR_E_SYSTEM. A failure sets *network to NULL.
 */
enum gr_status gr_network_open(struct gr_network **network, struct gr_device *device,
			       const char *path, const struct gr_network_options *options);
enum gr_status gr_network_open_bytes(struct gr_network **network, struct gr_device *device,
				     const char *name, const void *bytes, size_t size,
				     const struct gr_network_options *options);
/* Waits for any run that has been started. It takes NULL. */
void gr_network_close(struct gr_network *network);

/* These are as the calls of gr.h with the same names, and may come at any time. */
uint32_t gr_network_port_count(const struct gr_network *network);
uint32_t gr_network_entry_count(const struct gr_network *network);
uint32_t gr_network_find_port(const struct gr_network *network, const char *name);
uint32_t gr_network_find_entry(const struct gr_network *network, const char *name);
const char *gr_network_entry_name(const struct gr_network *network, uint32_t entry);

/* So are these, but each returns GR_E_ARGUMENT while a run is under way. */
enum gr_status gr_network_get_port(struct gr_network *network, uint32_t port,
				   struct gr_port_info *info);
enum gr_status gr_network_get_statistics(struct gr_network *network,
					 struct gr_statistics *statistics);
enum gr_status gr_network_bind_input(struct gr_network *network, uint32_t port, const void *data,
				     size_t size);
enum gr_status gr_network_bind_output(struct gr_network *network, uint32_t port, void *data,
				      size_t size);

struct gr_shape {
	const char *port;
	uint32_t rank;
	const uint64_t *sizes;
};

/*
 * A container with several shapes has an entry for each. That entry's name, and those of its inputs
 * and outputs, end in '@' and the same suffix. The first call finds the one entry that takes these
 * inputs, give or take dimensions of 1, or else returns GR_E_ARGUMENT. Both take names without the
 * suffix.
 */
enum gr_status gr_network_choose(struct gr_network *network, const struct gr_shape *inputs,
				 size_t count, uint32_t *entry);
uint32_t gr_network_find_port_of(const struct gr_network *network, uint32_t entry,
				 const char *name);

/*
 * Runs `init`, if there is one. The first run or mapping does so by itself, so call this to start
 * afresh, to take new weights, or to have it done early.
 */
enum gr_status gr_network_init(struct gr_network *network);

/*
 * These are as gr_map_port(), gr_drm_import() and gr_drm_export(). A service can do none of them,
 * and only "drm" the last two; they then return GR_E_NOT_DIRECT.
 */
enum gr_status gr_network_map_port(struct gr_network *network, uint32_t port,
				   struct gr_port_map *map);
enum gr_status gr_network_import(struct gr_network *network, uint32_t port, int dma_buf);
enum gr_status gr_network_export(struct gr_network *network, uint32_t port, int *dma_buf);
/* This is as gr_read_state(). A service returns GR_E_NOT_DIRECT. */
enum gr_status gr_network_read_state(struct gr_network *network, uint32_t port, void *data,
				     size_t size);

/* In place of an entry's index, this runs all but `init`, in order. */
#define GR_EVERY_ENTRY (GR_NONE - 1)

/* It returns as gr_replay() does, or GR_E_SYSTEM. */
enum gr_status gr_network_run(struct gr_network *network, uint32_t entry);
/*
 * Begins a run on a thread of the network's own, and returns GR_OK if it has. The bound buffers and
 * mapped ports are in use until gr_network_poll() has given the result.
 */
enum gr_status gr_network_start(struct gr_network *network, uint32_t entry);
/*
 * Waits for at most `timeout_ns`; UINT64_MAX is for ever. It returns GR_PENDING, or once what
 * gr_network_run() would have. A signal may end the wait early.
 */
enum gr_status gr_network_poll(struct gr_network *network, uint64_t timeout_ns);
/* It is readable from the end of a run until gr_network_poll(). The network reads and closes it. */
int gr_network_descriptor(const struct gr_network *network);

#ifdef __cplusplus
}
#endif

#endif
