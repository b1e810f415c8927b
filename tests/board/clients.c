/*
 * clients SERVICE: clients that misbehave or pry, against the module or the daemon.
 * clients --library: the classifier through the UIO library, with no service.
 * Both use the files that tests/board/files.bash makes in the current folder.
 */
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/tool.h"
#include "gr-service.h"
#include "gr-uio.h"

#define EXPECT(condition) expect(condition, #condition, __LINE__)

enum {
	LARGEST_FILE = 1 << 24,
	ROUNDS = 3,
	RIVALS = 3,
	SCRIBBLE_PAUSE_US = 50,
};

static const char *service_path;
static byte_array container, snoop, weights, image, expected;

static void expect(bool condition, const char *text, int line)
{
	if (condition)
		return;
	diag_print("line %d: expected %s", line, text);
	exit(EXIT_FAILURE);
}

static byte_array read_file(const char *path)
{
	byte_array bytes;
	struct diag diag;

	if (!file_read(path, LARGEST_FILE, &bytes, &diag))
		exit(tool_finish(false, &diag));
	return bytes;
}

static int call(int service, uint32_t operation, uint32_t index, const void *data, uint64_t size)
{
	return gr_service_call(service, &(struct gr_request){ .operation = operation,
							      .index = index,
							      .size = size,
							      .data = (uintptr_t)data });
}

static struct gr_request find(int service, uint32_t operation, const char *name)
{
	struct gr_request request = { .operation = operation,
				      .size = strlen(name),
				      .data = (uintptr_t)name };

	EXPECT(gr_service_call(service, &request) == GR_OK);
	return request;
}

static uint32_t port(int service, const char *name)
{
	return find(service, GR_SERVICE_FIND_PORT, name).index;
}

static int connect_and_load(const byte_array *bytes)
{
	int service = gr_service_open(service_path);

	EXPECT(service >= 0);
	EXPECT(call(service, GR_SERVICE_LOAD, 0, bytes->items, bytes->count) == GR_OK);
	return service;
}

static void replay(int service, const char *entry)
{
	EXPECT(call(service, GR_SERVICE_REPLAY, find(service, GR_SERVICE_FIND_ENTRY, entry).index,
		    NULL, 0) == GR_OK);
}

static void set_up_classifier(int service, const uint8_t *pixels)
{
	EXPECT(!call(service, GR_SERVICE_SET_INPUT, port(service, "weights"), weights.items,
		     weights.count));
	EXPECT(!call(service, GR_SERVICE_SET_INPUT, port(service, "image"), pixels, image.count));
	EXPECT(!call(service, GR_SERVICE_KEEP_OUTPUT, port(service, "probabilities"), NULL, 0));
}

static bool classifies_as_expected(int service)
{
	uint8_t result[expected.count];

	replay(service, "classify");
	EXPECT(!call(service, GR_SERVICE_GET_OUTPUT, port(service, "probabilities"), result,
		     sizeof(result)));
	return !memcmp(result, expected.items, sizeof(result));
}

struct scribbler {
	byte_array *victims[2];
	atomic_uint passes;
	atomic_bool stop;
};

static void *scribble(void *argument)
{
	struct scribbler *scribbler = argument;

	for (; !scribbler->stop; scribbler->passes++) {
		for (size_t i = 0; i < COUNT_OF(scribbler->victims); i++)
			memset(scribbler->victims[i]->items, (int)scribbler->passes,
			       scribbler->victims[i]->count);
		usleep(SCRIBBLE_PAUSE_US);
	}
	return NULL;
}

static void changing_the_container_changes_nothing(void)
{
	byte_array own_container = read_file("classify.gr"), own_image = read_file("image.bin");
	struct scribbler scribbler = { .victims = { &own_container, &own_image } };
	int service = connect_and_load(&own_container);
	pthread_t thread;

	set_up_classifier(service, own_image.items);
	EXPECT(!pthread_create(&thread, NULL, scribble, &scribbler));
	uint32_t entry = find(service, GR_SERVICE_FIND_ENTRY, "classify").index;

	for (unsigned overlaps = 0; overlaps < ROUNDS;) {
		replay(service, "init");
		unsigned before = scribbler.passes;

		EXPECT(!call(service, GR_SERVICE_REPLAY, entry, NULL, 0));
		overlaps += scribbler.passes > before + 1;
	}
	EXPECT(classifies_as_expected(service));
	scribbler.stop = true;
	pthread_join(thread, NULL);
	close(service);
	ARRAY_FREE(own_container);
	ARRAY_FREE(own_image);
}

/* It copies out memory that it never wrote, at the classifier's addresses. */
static void expect_snoop_sees_zeros(void)
{
	int service = connect_and_load(&snoop);
	struct gr_request loot = find(service, GR_SERVICE_FIND_PORT, "loot");
	uint8_t *seen = xcalloc(loot.size, 1), *zeros = xcalloc(loot.size, 1);

	EXPECT(call(service, GR_SERVICE_GET_OUTPUT, loot.index, seen, loot.size) == GR_E_UNBOUND);
	EXPECT(!call(service, GR_SERVICE_KEEP_OUTPUT, loot.index, NULL, 0));
	EXPECT(call(service, GR_SERVICE_GET_OUTPUT, loot.index, seen, loot.size) == GR_E_NO_RESULT);
	replay(service, "look");
	memset(seen, 1, loot.size);
	EXPECT(!call(service, GR_SERVICE_GET_OUTPUT, loot.index, seen, loot.size));
	EXPECT(!memcmp(seen, zeros, loot.size));
	close(service);
	free(seen);
	free(zeros);
}

static void no_client_sees_anothers_data(void)
{
	int service = connect_and_load(&container);

	set_up_classifier(service, image.items);
	replay(service, "init");
	expect_snoop_sees_zeros();
	EXPECT(classifies_as_expected(service));
	close(service);
	expect_snoop_sees_zeros();
}

/* The first has the usual image, and the others a blank one. */
static void *rival(void *is_first)
{
	uint8_t *blank = xcalloc(image.count, 1);
	int service = connect_and_load(&container);

	set_up_classifier(service, is_first ? image.items : blank);
	replay(service, "init");
	for (unsigned round = 0; round < ROUNDS; round++)
		EXPECT(classifies_as_expected(service) == (is_first != NULL));
	close(service);
	free(blank);
	return NULL;
}

static void rivals_take_turns(void)
{
	pthread_t threads[RIVALS];
	int silent = gr_service_open(service_path);
	const struct gr_request unfinished = { .operation = GR_SERVICE_LOAD, .size = 1 };

	/* On a socket, this client stops in the middle of a request. */
	send(silent, &unfinished, sizeof(unfinished), 0);
	for (unsigned i = 0; i < RIVALS; i++)
		EXPECT(!pthread_create(&threads[i], NULL, rival, i ? NULL : threads));
	for (unsigned i = 0; i < RIVALS; i++)
		pthread_join(threads[i], NULL);
	close(silent);
}

static void bad_requests_are_refused(void)
{
	static const uint32_t with_index[] = { GR_SERVICE_SET_INPUT, GR_SERVICE_KEEP_OUTPUT,
					       GR_SERVICE_REPLAY, GR_SERVICE_GET_OUTPUT };
	int service = gr_service_open(service_path);
	uint8_t *bytes = container.items;

	EXPECT(call(service, GR_SERVICE_REPLAY, 0, NULL, 0) == GR_E_ARGUMENT);
	EXPECT(call(service, GR_SERVICE_LOAD, 0, NULL, 0) > GR_OK);
	EXPECT(call(service, GR_SERVICE_LOAD, 0, bytes, container.count / 2) > GR_OK);
	EXPECT(call(service, GR_SERVICE_LOAD, 0, bytes, container.count) == GR_OK);
	EXPECT(call(service, GR_SERVICE_LOAD, 0, bytes, container.count) == GR_E_ARGUMENT);
	EXPECT(call(service, 0, 0, bytes, 1) == GR_E_ARGUMENT);
	EXPECT(call(service, UINT32_MAX, 0, NULL, UINT64_MAX) == GR_E_ARGUMENT);
	for (size_t i = 0; i < COUNT_OF(with_index); i++)
		EXPECT(call(service, with_index[i], GR_NONE, NULL, 0) == GR_E_ARGUMENT);
	EXPECT(call(service, GR_SERVICE_FIND_PORT, 0, bytes, container.count) == GR_E_ARGUMENT);
	EXPECT(call(service, GR_SERVICE_FIND_ENTRY, 0, "in", 2) == GR_E_ARGUMENT);
	EXPECT(call(service, GR_SERVICE_SET_INPUT, port(service, "image"), bytes, 1) ==
	       GR_E_ARGUMENT);
	EXPECT(call(service, GR_SERVICE_KEEP_OUTPUT, port(service, "image"), NULL, 0) ==
	       GR_E_ARGUMENT);
	EXPECT(call(service, GR_SERVICE_GET_STATISTICS, 0, NULL, UINT64_MAX) == GR_E_ARGUMENT);
	EXPECT(call(service, GR_SERVICE_REPLAY, 1, NULL, 0) == GR_E_NEEDS_INIT);
	set_up_classifier(service, image.items);
	EXPECT(call(service, GR_SERVICE_GET_OUTPUT, port(service, "probabilities"), NULL,
		    expected.count + 1) == GR_E_ARGUMENT);
	replay(service, "init");
	EXPECT(classifies_as_expected(service));
	close(service);
}

static void library_replays(void)
{
	struct gr_uio *uio = gr_uio_open(NULL);
	uint8_t result[expected.count];
	struct gr *gr;

	EXPECT(uio);
	EXPECT(!gr_uio_open(NULL));
	EXPECT(!gr_init(&gr, gr_uio_backend(uio), gr_uio_platform(uio), NULL));
	EXPECT(!gr_load(gr, container.items, container.count));
	EXPECT(!gr_bind_input(gr, gr_find_port(gr, "weights"), weights.items, weights.count));
	EXPECT(!gr_bind_input(gr, gr_find_port(gr, "image"), image.items, image.count));
	EXPECT(!gr_bind_output(gr, gr_find_port(gr, "probabilities"), result, sizeof(result)));
	EXPECT(!gr_replay(gr, gr_find_entry(gr, "init")));
	EXPECT(!gr_replay(gr, gr_find_entry(gr, "classify")));
	EXPECT(!memcmp(result, expected.items, sizeof(result)));
	gr_cleanup(gr);
	gr_uio_close(uio);
}

int main(int argc, char **argv)
{
	if (argc != 2)
		return EXIT_USAGE;
	service_path = argv[1];
	container = read_file("classify.gr");
	snoop = read_file("snoop.gr");
	weights = read_file("weights.bin");
	image = read_file("image.bin");
	expected = read_file("expected");
	if (!strcmp(service_path, "--library")) {
		library_replays();
		return EXIT_SUCCESS;
	}
	bad_requests_are_refused();
	changing_the_container_changes_nothing();
	no_client_sees_anothers_data();
	rivals_take_turns();
	return EXIT_SUCCESS;
}
