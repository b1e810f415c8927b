/* Debian builds libteec for Arm only, and this is in a library for any machine; so, the ioctls. */
#include "ports/service/optee_client.h"

#include <endian.h>
#include <errno.h>
#include <linux/tee.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "ports/service/optee_protocol.h"
#include "ports/service/session.h"

/* Of GlobalPlatform's TEE Client API. */
#define RESULT_NOT_FOUND 0xffff0008
#define RESULT_OUT_OF_MEMORY 0xffff000c

enum {
	MOST_DESCRIPTORS = 1024,
	PARAMETERS = 2
};

struct uuid {
	uint32_t low;
	uint16_t middle, high;
	uint8_t tail[8];
};

/* By descriptor, which is all that a caller holds. The kernel refuses another file's session. */
static uint32_t sessions[MOST_DESCRIPTORS];

static uint32_t *session_of(int device)
{
	errno = EMFILE;
	return (unsigned)device < MOST_DESCRIPTORS ? &sessions[device] : NULL;
}

static bool ask(int device, unsigned long command, void *arguments, size_t size,
		const uint32_t *result)
{
	struct tee_ioctl_buf_data call = { (uintptr_t)arguments, size };

	if (ioctl(device, command, &call))
		return false;
	if (*result == RESULT_NOT_FOUND)
		errno = ENOSYS;
	else if (*result)
		errno = *result == RESULT_OUT_OF_MEMORY ? ENOMEM : EPROTO;
	return !*result;
}

bool gr_tee_is_device(int descriptor)
{
	struct tee_ioctl_version_data version = { 0 };

	return !ioctl(descriptor, TEE_IOC_VERSION, &version) &&
	       version.impl_id == TEE_IMPL_ID_OPTEE;
}

bool gr_tee_connect(int device)
{
	struct tee_ioctl_open_session_arg opened = { .clnt_login = TEE_IOCTL_LOGIN_PUBLIC };
	struct uuid uuid = GR_OPTEE_UUID;
	uint32_t *session = session_of(device);

	uuid.low = htobe32(uuid.low);
	uuid.middle = htobe16(uuid.middle);
	uuid.high = htobe16(uuid.high);
	memcpy(opened.uuid, &uuid, sizeof(opened.uuid));
	if (!session || !ask(device, TEE_IOC_OPEN_SESSION, &opened, sizeof(opened), &opened.ret))
		return false;
	*session = opened.session;
	return true;
}

bool gr_tee_buffer_new(int device, size_t size, struct gr_tee_buffer *buffer)
{
	size += !size;
	struct tee_ioctl_shm_alloc_data shared = { .size = size };
	int descriptor = ioctl(device, TEE_IOC_SHM_ALLOC, &shared);

	if (descriptor < 0)
		return false;
	void *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);

	*buffer = (struct gr_tee_buffer){ bytes, size, shared.id };
	close(descriptor);
	return bytes != MAP_FAILED;
}

void gr_tee_buffer_free(const struct gr_tee_buffer *buffer)
{
	munmap(buffer->bytes, buffer->size);
}

static struct tee_ioctl_param reference_to(const struct gr_tee_buffer *buffer)
{
	return (struct tee_ioctl_param){ .attr = TEE_IOCTL_PARAM_ATTR_TYPE_MEMREF_INOUT,
					 .b = buffer->size,
					 .c = (unsigned)buffer->id };
}

bool gr_tee_call_shared(int device, struct gr_request *request, const struct gr_tee_buffer *data)
{
	union {
		uint8_t room[sizeof(struct tee_ioctl_invoke_arg) +
			     PARAMETERS * sizeof(struct tee_ioctl_param)];
		struct tee_ioctl_invoke_arg call;
	} arguments = { { 0 } };
	const uint32_t *session = session_of(device);
	struct gr_tee_buffer shared;

	if (!session || !gr_tee_buffer_new(device, sizeof(*request), &shared))
		return false;
	memcpy(shared.bytes, request, sizeof(*request));
	arguments.call.func = GR_OPTEE_REQUEST;
	arguments.call.session = *session;
	arguments.call.num_params = PARAMETERS;
	arguments.call.params[0] = reference_to(&shared);
	arguments.call.params[1] = reference_to(data);
	bool ok = ask(device, TEE_IOC_INVOKE, &arguments, sizeof(arguments), &arguments.call.ret);

	if (ok)
		memcpy(request, shared.bytes, sizeof(*request));
	gr_tee_buffer_free(&shared);
	return ok;
}

bool gr_tee_call(int device, struct gr_request *request)
{
	bool sends = request_brings_data(request), receives = request_wants_data(request);
	size_t size = sends || receives ? (size_t)request->size : 0;
	void *data = (void *)(uintptr_t)request->data;
	struct gr_tee_buffer shared;

	if (!gr_tee_buffer_new(device, size, &shared))
		return false;
	if (sends && size)
		memcpy(shared.bytes, data, size);
	bool ok = gr_tee_call_shared(device, request, &shared);

	if (ok && receives && size && !request->fault.status)
		memcpy(data, shared.bytes, size);
	gr_tee_buffer_free(&shared);
	return ok;
}
