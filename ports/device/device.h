/* The parts of libgr-device. */
#ifndef PORTS_DEVICE_DEVICE_H
#define PORTS_DEVICE_DEVICE_H

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/stat.h>

#include "gr-device.h"
#include "recording/recording.h"

/* A failure, whose `error.message` points into `message`. */
struct device_failure {
	struct gr_error error;
	struct diag_message message;
};

/* Each kind of device has one of these. Failures go through device_fail() and its like. */
struct device_kind {
	const char *name;
	/* Checks that the device is there. If it is not, the failure's errno is ENODEV or ENOENT.
	 */
	enum gr_status (*open)(struct gr_device *device);
	void (*close)(struct gr_device *device);
	/* Gives a network its struct gr. It is NULL for a service, which has its own. */
	enum gr_status (*init)(struct gr_network *network, const struct gr_options *options);
	const struct network_calls *calls;
	bool shares_registers; /* Its networks must take turns at the GPU. */
};

struct device_model {
	const char *gpu;
	struct gr_model *model;
	struct device_model *next;
};

struct gr_device {
	const struct device_kind *kind;
	char *argument; /* This followed the colon in the name, or is NULL. */
	atomic_uint users;
	pthread_mutex_t turn;
	struct gr_uio *uio;
	struct device_model *models;
};

/* A container's bytes, and the file that they are mapped from, if any. */
struct image {
	byte_array bytes;
	int file; /* This is -1 if the bytes are the caller's. */
	struct stat status;
};

struct worker {
	pthread_t thread;
	bool exists;
	sem_t asked;
	uint32_t entry; /* GR_NONE tells the thread to end. */
	int answers;    /* The thread signals this event descriptor, once it has set `status`. */
	_Atomic enum gr_status status;
	struct device_failure failure;
};

struct remote_port {
	const void *input;
	void *output;
	bool is_sent; /* The service has had the input since it was bound. */
	bool is_due;  /* The entry that is about to run copies it in. */
	bool is_kept, has_result;
};

struct gr_network {
	struct gr_device *device;
	const struct network_calls *calls;
	char *name;
	struct gr_network_options options;
	struct image image;
	uint32_t port_count, entry_count;
	bool has_init, has_run_init, is_running;
	struct worker worker;

	/* A network has a struct gr of its own, or else a connection and the names from its file.
	 */
	struct gr *gr;
	struct gr_drm *drm;
	struct gr_model *model;
	int service;
	struct recording outline;
	struct remote_port *ports;
};

struct network_calls {
	/* It sets the counts of ports and entries. `unload` follows even if it fails. */
	enum gr_status (*load)(struct gr_network *network);
	void (*unload)(struct gr_network *network);
	uint32_t (*find_port)(const struct gr_network *network, const char *name);
	const char *(*entry_name)(const struct gr_network *network, uint32_t entry);
	/* These two take a port that exists. */
	enum gr_status (*get_port)(struct gr_network *network, uint32_t port,
				   struct gr_port_info *info);
	enum gr_status (*bind)(struct gr_network *network, uint32_t port, void *data, size_t size,
			       bool in);
	enum gr_status (*get_statistics)(struct gr_network *network,
					 struct gr_statistics *statistics);
	enum gr_status (*replay)(struct gr_network *network, uint32_t entry);
};

/* failure.c. Each of the first four sets the thread's last failure, and returns its status. */
enum gr_status device_fail(enum gr_status status, int system_error, const char *name,
			   const char *format, ...) DIAG_FORMAT(4);
enum gr_status network_fail(struct gr_network *network, const struct gr_fault *fault,
			    int system_error, const char *detail);
/* Takes a result of libgr's for a call that is wrong in itself. `port` may be GR_NONE. */
enum gr_status network_refuse(struct gr_network *network, enum gr_reason reason, uint32_t port);
enum gr_status device_fail_as(const struct device_failure *failure);
void device_keep_failure(struct device_failure *kept);

/* image.c */
enum gr_status image_open(struct image *image, const char *path);
/* Leaves on the file only what `init` alone reads, so that no run depends on it. */
enum gr_status image_detach(struct gr_network *network, uint64_t init_data_bytes);
bool image_is_unchanged(const struct image *image);
void image_close(struct image *image);

/* local.c and remote.c */
extern const struct network_calls local_calls, remote_calls;
/* Puts the outcome of a call of libgr in words. */
enum gr_status local_report(struct gr_network *network, enum gr_status status);
const char *remote_path(const struct gr_device *device);

/* network.c */
enum gr_status network_check_run(struct gr_network *network, uint32_t entry);
enum gr_status network_run(struct gr_network *network, uint32_t entry);

/* worker.c */
enum gr_status worker_open(struct gr_network *network);
void worker_close(struct gr_network *network);

#endif
