/* How whole programs behave: loops, state, signals and failures. */
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "base/output.h"
#include "grrec.h"
#include "tests/capture/scenario.h"

enum {
	ROUNDS = 3,
	MANY_JOBS = 16000
};

static sigjmp_buf recovery;
static volatile sig_atomic_t faults;

static void recover(int number)
{
	faults++;
	siglongjmp(recovery, number); /* NOLINT(bugprone-signal-handler,cert-sig30-c): the point */
}

static void read_into_mapping(float *input)
{
	volatile char *forbidden = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	GLuint source = upload(NULL, SIZE);
	int file = open(input_path, O_RDONLY);

	sigaction(SIGSEGV, &(struct sigaction){ .sa_handler = recover }, NULL);
	if (read(file, map(source, SIZE), SIZE) != SIZE)
		abort();
	gles_unmap();
	fetch(layer(FIRST_LAYER, source), input, SIZE);
	if (!sigsetjmp(recovery, 1))
		*forbidden = 1;
	if (faults != 1)
		abort();
	save(input, SIZE);
}

static void empty_shader(float *input)
{
	GLuint source = upload(input, SIZE);

	dispatch("", COUNT, source, source);
	source = layer(FIRST_LAYER, source);
	dispatch("", COUNT, source, source);
	save_buffer(source, SIZE);
}

struct network {
	GLuint input, hidden, output;
};

/* As in a framework, a job prepares the weights before the first inference. */
static struct network start_network(void)
{
	struct network network = { upload(NULL, SIZE), upload(NULL, SIZE), upload(NULL, SIZE) };

	dispatch("b[i] = float(i);", COUNT, network.input, network.hidden);
	return network;
}

static void infer(const struct network *network, const float *input, float *output)
{
	glBindBuffer(GL_SHADER_STORAGE_BUFFER, network->input);
	glBufferSubData(GL_SHADER_STORAGE_BUFFER, 0, SIZE, input);
	dispatch(FIRST_LAYER, COUNT, network->input, network->output);
	dispatch("b[i] += a[i];", COUNT, network->hidden, network->output);
	fetch(network->output, output, SIZE);
}

static void repeat(float *input)
{
	struct network network = start_network();
	float output[COUNT];

	for (int round = 0; round < ROUNDS; round++)
		infer(&network, input, output);
	save(output, SIZE);
}

static void warm_up_on_zeros(float *input)
{
	struct network network = start_network();
	float output[COUNT] = { 0 };

	infer(&network, output, output);
	infer(&network, input, output);
	save(output, SIZE);
}

static void batch(float *input)
{
	struct network network = start_network();

	for (size_t round = 0; round < ROUNDS; round++)
		infer(&network, input + round * COUNT, input + round * COUNT);
	save(input, ROUNDS * SIZE);
}

static void annotated(float *input)
{
	struct network network = start_network();
	float output[COUNT];

	for (int round = 0; round < ROUNDS; round++) {
		grrec_input("x", input, SIZE);
		infer(&network, input, output);
		grrec_output("y", output, SIZE);
	}
	save(output, SIZE);
}

static GLuint upload_file(const char *path)
{
	byte_array contents;
	struct diag diag;

	if (!file_read(path, SIZE, &contents, &diag))
		abort();
	GLuint buffer = upload(contents.items, SIZE);

	ARRAY_FREE(contents);
	return buffer;
}

/* A job transforms the weights before the input comes. */
static void weights(float *input)
{
	GLuint prepared = layer(FIRST_LAYER, upload_file("weights.bin")),
	       source = upload(input, SIZE);

	dispatch("b[i] *= a[i];", COUNT, prepared, source);
	save_buffer(source, SIZE);
}

static void state(float *input)
{
	GLuint source = upload(input, SIZE), sums = upload_file("state.bin");
	struct diag diag;

	dispatch("b[i] = b[i] * 0.5 + a[i];", COUNT, source, sums);
	save_buffer(layer(SECOND_LAYER, sums), SIZE);
	fetch(sums, input, SIZE);
	if (!file_write("state.bin", input, SIZE, &diag))
		abort();
}

/* As when other threads make buffers, each run's jobs get other addresses. */
static void unsteady(float *input)
{
	for (pid_t count = getpid() % COUNT; count; count--) {
		GLuint other = upload(NULL, SIZE);

		if (count % 2)
			glDeleteBuffers(1, &other);
	}
	repeat(input);
}

static void many_jobs(float *input)
{
	GLuint buffer = upload(input, SIZE);

	for (int job = 0; job < MANY_JOBS; job++)
		dispatch("a[i] = a[i] * 0.999 + 0.001;", COUNT, buffer, buffer);
	save_buffer(buffer, SIZE);
}

/* Like a program that looks its result up in a table, this one can't take made-up results. */
static void checks_result(float *input)
{
	fetch(layer("b[i] = a[i] * a[i];", upload(input, SIZE)), input, SIZE);
	for (size_t i = 0; i < COUNT; i++)
		if (input[i] < 0)
			abort();
	save(input, SIZE);
}

static void needs_positive(float *input)
{
	for (size_t i = 0; i < COUNT; i++) {
		if (input[i] < 0) {
			fputs("a value is negative\n", stderr);
			exit(3);
		}
	}
	save_buffer(layer(FIRST_LAYER, upload(input, SIZE)), SIZE);
}

static void crash(float *input)
{
	layer(FIRST_LAYER, upload(input, SIZE));
	raise(SIGSEGV);
}

static void fault(float *input)
{
	GLuint first = layer(FIRST_LAYER, upload(input, SIZE));

	glFlush();
	grrec_label("stray");
	save_buffer(layer("b[i + 0x10000000u] = a[i];", first), SIZE);
	grrec_label("later");
}

static void labelled(float *input)
{
	GLuint buffer = upload(input, SIZE);
	const char *const labels[] = { "first", "<b>é & \"x\"=1", NULL, getenv("LAST_LABEL") };

	for (size_t i = 0; i < COUNT_OF(labels); i++) {
		grrec_label(labels[i]);
		buffer = layer(FIRST_LAYER, buffer);
		buffer = i ? buffer : layer(FIRST_LAYER, buffer);
		glFlush();
	}
	save_buffer(buffer, SIZE);
}

/* Many programs without a window reach the GPU through GBM, on either of its nodes. */
static void through_gbm(float *input)
{
	static const EGLint version[] = { EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE };
	void *library = dlopen("libgbm.so.1", RTLD_NOW), *(*create_device)(int node) = NULL;
	const char *node = getenv("GBM_NODE");

	if (!library || !node)
		abort();
	*(void **)&create_device = dlsym(library, "gbm_create_device");
	void *device = create_device(open(node, O_RDWR));
	EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_GBM_KHR, device, NULL);

	if (!device || !eglInitialize(display, NULL, NULL) ||
	    !eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE,
			    eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version)))
		abort();
	save_buffer(layer(FIRST_LAYER, upload(input, SIZE)), SIZE);
}

static void idle(float *input)
{
	save(input, SIZE);
}

const struct scenario program_scenarios[] = {
	{ "empty-shader", empty_shader },
	{ "read-into-mapping", read_into_mapping },
	{ "repeat", repeat },
	{ "warm-up-on-zeros", warm_up_on_zeros },
	{ "batch", batch },
	{ "annotated", annotated },
	{ "weights", weights },
	{ "state", state },
	{ "unsteady", unsteady },
	{ "many-jobs", many_jobs },
	{ "checks-result", checks_result },
	{ "needs-positive", needs_positive },
	{ "crash", crash },
	{ "fault", fault },
	{ "labelled", labelled },
	{ "gbm", through_gbm },
	{ "idle", idle },
	{ 0 },
};
