/*
 * meddle CONTAINER WEIGHTS IMAGE OUTPUT: has OP-TEE load and replay the example classifier, while
 * another process keeps spoiling and mending the container in shared memory.
 */
#include <err.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/file.h"
#include "base/output.h"
#include "cli/tool.h"
#include "gr.h"
#include "ports/service/optee_client.h"

enum {
	LARGEST_FILE = 1 << 20,
	PAUSE_US = 3000,
	MOST_LOADS = 200
};

static int device;

static byte_array read_file(const char *path)
{
	byte_array bytes;
	struct diag diag;

	if (!file_read(path, LARGEST_FILE, &bytes, &diag))
		errx(EXIT_FAILURE, "%s", diag_message(&diag).text);
	return bytes;
}

static struct gr_request call(enum gr_operation operation, uint32_t index, const void *data,
			      size_t size)
{
	struct gr_request request = { operation, index, size, (uintptr_t)data, { 0 } };

	if (gr_service_call(device, &request))
		err(EXIT_FAILURE, "request %d: status %u", operation, request.fault.status);
	return request;
}

static struct gr_request find(enum gr_operation operation, const char *name)
{
	return call(operation, 0, name, strlen(name));
}

static void supply(const char *port, const char *path)
{
	byte_array data = read_file(path);

	call(GR_SERVICE_SET_INPUT, find(GR_SERVICE_FIND_PORT, port).index, data.items, data.count);
	ARRAY_FREE(data);
}

/* Returns a count of the times that it has been spoiled. */
static volatile unsigned *start_meddling(void *shared, const byte_array *container)
{
	volatile unsigned *count = mmap(NULL, sizeof(*count), PROT_READ | PROT_WRITE,
					MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	pid_t child = count == MAP_FAILED ? -1 : fork();

	if (child < 0)
		err(EXIT_FAILURE, "fork");
	if (child)
		return count;
	for (prctl(PR_SET_PDEATHSIG, SIGKILL);; ++*count) {
		memcpy(shared, container->items, container->count);
		usleep(PAUSE_US);
		memset(shared, (int)*count, container->count);
		usleep(PAUSE_US);
	}
}

/* Any other refusal would mean that the bytes had changed after their signature was checked. */
static void load(const struct gr_tee_buffer *shared)
{
	for (unsigned attempt = 0; attempt < MOST_LOADS; attempt++) {
		struct gr_request request = { .operation = GR_SERVICE_LOAD, .size = shared->size };

		if (!gr_tee_call_shared(device, &request, shared))
			err(EXIT_FAILURE, "load");
		if (!request.fault.status)
			return;
		if (request.fault.status != GR_E_SIGNATURE)
			errx(EXIT_FAILURE, "load: status %u", request.fault.status);
	}
	errx(EXIT_FAILURE, "no load saw the whole container");
}

static void expect_data_to_be_bounded(const struct gr_tee_buffer *shared)
{
	struct gr_request request = { .operation = GR_SERVICE_LOAD, .size = shared->size + 1 };

	if (gr_tee_call_shared(device, &request, shared))
		errx(EXIT_FAILURE, "a request was longer than its buffer, and was served");
}

int main(int argc, char **argv)
{
	struct gr_tee_buffer shared;
	float probabilities[10];
	struct diag diag;

	if (argc != 5)
		return EXIT_USAGE;
	byte_array container = read_file(argv[1]);

	device = gr_service_open("/dev/tee0");
	if (device < 0 || !gr_tee_buffer_new(device, container.count, &shared))
		err(EXIT_FAILURE, "/dev/tee0");
	expect_data_to_be_bounded(&shared);
	volatile unsigned *count = start_meddling(shared.bytes, &container);

	load(&shared);
	supply("weights", argv[2]);
	supply("image", argv[3]);
	uint32_t output = find(GR_SERVICE_FIND_PORT, "probabilities").index;
	uint32_t entry = find(GR_SERVICE_FIND_ENTRY, "classify").index;

	call(GR_SERVICE_KEEP_OUTPUT, output, NULL, 0);
	call(GR_SERVICE_REPLAY, find(GR_SERVICE_FIND_ENTRY, "init").index, NULL, 0);
	unsigned before = *count;

	call(GR_SERVICE_REPLAY, entry, NULL, 0);
	if (*count - before < 2)
		errx(EXIT_FAILURE, "the replay was over before the container changed");
	call(GR_SERVICE_GET_OUTPUT, output, probabilities, sizeof(probabilities));
	ARRAY_FREE(container);
	return tool_finish(file_write(argv[4], probabilities, sizeof(probabilities), &diag), &diag);
}
