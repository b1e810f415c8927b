/*
 * Replay by a service that owns the GPU: the gpureplay kernel module, the daemon grserve or OP-TEE.
 * All take the same requests. A connection holds one container. See gr-service(7).
 */
#ifndef GR_SERVICE_H
#define GR_SERVICE_H

#include <linux/ioctl.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GR_SERVICE_DEVICE "/dev/gpureplay"
#define GR_SERVICE_SOCKET "/run/gpureplay.sock"

enum gr_operation {
	/* These take `size` bytes, and copy them before they look at them. */
	GR_SERVICE_LOAD = 1,   /* a container */
	GR_SERVICE_FIND_PORT,  /* a name, without its NUL; sets `index`, and `size` to the port's */
	GR_SERVICE_FIND_ENTRY, /* likewise; sets `index` */
	GR_SERVICE_SET_INPUT,  /* the data of port `index`, for every later replay */

	/* These have no data. */
	GR_SERVICE_KEEP_OUTPUT = 16, /* later replays save port `index` */
	GR_SERVICE_REPLAY,           /* entry `index` */
	GR_SERVICE_GET_REASON,       /* sets `index` to the enum gr_reason of the request before */
	GR_SERVICE_DROP_INPUT,       /* later replays have no data for port `index` */

	/* These give `size` bytes, if they succeed. */
	GR_SERVICE_GET_OUTPUT = 32, /* what was saved of port `index` */
	GR_SERVICE_GET_STATISTICS,  /* a struct gr_service_statistics */
};

/* The members of libgr's struct gr_fault, in a layout that every ABI shares. */
struct gr_service_fault {
	uint32_t status, entry, action, port, reg, mask;
	uint64_t offset, address, size, expected, actual;
};

struct gr_service_statistics {
	uint64_t jobs, register_accesses, delay_ns, gpu_bytes, retries, preemptions;
};

/* The answer is the same struct, with `fault` filled in. Its `status` is 0 on success. */
struct gr_request {
	uint32_t operation, index;
	uint64_t size;
	uint64_t data; /* the caller's address */
	struct gr_service_fault fault;
};

#define GR_SERVICE_IOCTL _IOWR('G', 0xa0, struct gr_request)

/* Opens the device or the socket at `path`. Returns a descriptor, or -1 and sets errno. */
int gr_service_open(const char *path);
/* Returns the answer's enum gr_status; or -1 and sets errno, if no answer came. */
int gr_service_call(int service, struct gr_request *request);

#ifdef __cplusplus
}
#endif

#endif
