/*
 * Uses the render node directly, so that it needs no Mesa. Its jobs only write values.
 *
 *	client calls               checks the answers to good and bad calls
 *	client threads OUTPUT      one thread frees a buffer, and another gets its address
 *	client race                many threads do so at once
 *	client churn INPUT OUTPUT  copies, while threads make and free other buffers
 *	client exec OUTPUT         goes on in a new program, in a child, in another folder
 *	client unlisted INPUT OUTPUT  copies, with jobs that list none of their buffers
 *	client copy INPUT OUTPUT   has the GPU write each 8 bytes of the input, in reverse order
 *	client declared INPUT OUTPUT  copies, with a label, and declares the output
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/sync_file.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/bytes.h"
#include "grrec.h"
#include "tests/capture/client.h"

enum {
	WORDS = 8,
	THREADS = 4,
	ROUNDS = 25,
	INHERITED_NODE = 100
};

static int node;
static const struct client_driver *driver;
static bool lists_buffers = true;

void fail(const char *file, int line, const char *condition)
{
	fprintf(stderr, "%s:%d: %s is false (%s)\n", file, line, condition, strerror(errno));
	exit(EXIT_FAILURE);
}

int call(uint32_t request, void *argument)
{
	return ioctl(node, request, argument) ? errno : 0;
}

struct buffer make_buffer(void)
{
	struct buffer buffer = driver->create();
	uint64_t offset;

	EXPECT(!driver->mmap_offset(buffer.handle, &offset));
	buffer.words =
		mmap(NULL, GPU_PAGE_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, node, (off_t)offset);
	EXPECT(buffer.words != MAP_FAILED && all_zero((uint8_t *)buffer.words, GPU_PAGE_SIZE));
	return buffer;
}

static void free_buffer(struct buffer buffer)
{
	munmap(buffer.words, GPU_PAGE_SIZE);
	EXPECT(!call(DRM_IOCTL_GEM_CLOSE, &(struct drm_gem_close){ .handle = buffer.handle }));
}

static void write_value(struct buffer target, size_t word, uint64_t value, uint32_t done_sync)
{
	struct buffer job = make_buffer(), other = lists_buffers ? target : make_buffer();
	uint32_t first = lists_buffers ? job.handle : other.handle;

	driver->write(job, target.address + word * sizeof(value), value,
		      (uint32_t[LISTED]){ first, other.handle, first }, done_sync);
	EXPECT(!driver->wait(target.handle));
	free_buffer(job);
}

static void save(const char *path, struct buffer buffer)
{
	FILE *stream = fopen(path, "wb");

	EXPECT(stream && fwrite(buffer.words, sizeof(uint64_t), WORDS, stream) == WORDS &&
	       !fclose(stream));
}

static void check_bad_calls(struct buffer buffer)
{
	uint32_t unknown = buffer.handle + 1;

	EXPECT(call(driver->create_request, NULL) == EFAULT);
	EXPECT(driver->mmap_offset(unknown, &(uint64_t){ 0 }) == ENOENT);
	EXPECT(call(DRM_IOCTL_GEM_CLOSE, &(struct drm_gem_close){ .handle = unknown }) == EINVAL);
	EXPECT(call(DRM_IOW(DRM_COMMAND_BASE - 1, int), &unknown) == EINVAL);
	EXPECT(mmap(NULL, GPU_PAGE_SIZE, PROT_READ, MAP_SHARED, node, 0) == MAP_FAILED);
	driver->check_calls(buffer, unknown);
}

static void check_syncs(struct buffer buffer)
{
	struct drm_syncobj_create first = { 0 }, second = { 0 };

	EXPECT(!call(DRM_IOCTL_SYNCOBJ_CREATE, &first) && !call(DRM_IOCTL_SYNCOBJ_CREATE, &second));
	struct drm_syncobj_wait wait = { .handles = (uintptr_t)&second.handle, .count_handles = 1 };
	struct drm_syncobj_handle file = {
		.handle = first.handle, .flags = DRM_SYNCOBJ_HANDLE_TO_FD_FLAGS_EXPORT_SYNC_FILE
	};

	EXPECT(call(DRM_IOCTL_SYNCOBJ_WAIT, &wait) == EINVAL &&
	       call(DRM_IOCTL_SYNCOBJ_HANDLE_TO_FD, &file) == EINVAL);
	wait.flags = DRM_SYNCOBJ_WAIT_FLAGS_WAIT_FOR_SUBMIT;
	EXPECT(call(DRM_IOCTL_SYNCOBJ_WAIT, &wait) == ETIME);
	write_value(buffer, 0, WORDS, first.handle);
	EXPECT(buffer.words[0] == WORDS && !call(DRM_IOCTL_SYNCOBJ_HANDLE_TO_FD, &file));
	struct sync_merge_data merge = { .fd2 = file.fd };

	EXPECT(!ioctl(file.fd, SYNC_IOC_MERGE, &merge) && !close(file.fd));
	file.fd = merge.fence;
	EXPECT(poll(&(struct pollfd){ file.fd, POLLIN, 0 }, 1, 0) == 1);
	file.handle = second.handle;
	file.flags = DRM_SYNCOBJ_FD_TO_HANDLE_FLAGS_IMPORT_SYNC_FILE;
	EXPECT(!call(DRM_IOCTL_SYNCOBJ_FD_TO_HANDLE, &file) &&
	       !call(DRM_IOCTL_SYNCOBJ_WAIT, &wait));
	EXPECT(!call(DRM_IOCTL_SYNCOBJ_DESTROY,
		     &(struct drm_syncobj_destroy){ .handle = second.handle }) &&
	       call(DRM_IOCTL_SYNCOBJ_WAIT, &wait) == ENOENT);
}

/* The library's own descriptor is closed, and its number goes to a pipe that must stay clean. */
static void check_closed_descriptors(void)
{
	int ends[2];

	for (int descriptor = node + 1; descriptor < INHERITED_NODE; descriptor++)
		close(descriptor);
	EXPECT(!pipe(ends));
	free_buffer(make_buffer());
	EXPECT(!poll(&(struct pollfd){ ends[0], POLLIN, 0 }, 1, 0));
	EXPECT(!close(ends[0]) && !close(ends[1]));
}

/* Parent and child call at once, and each must get its own answers. */
static void check_fork(void)
{
	pid_t child = fork();
	int status;

	for (int round = 0; round < ROUNDS; round++)
		EXPECT(driver->get_first_parameter(child != 0) == (child ? EINVAL : 0));
	if (!child)
		_exit(EXIT_SUCCESS);
	EXPECT(wait(&status) == child && !status);
}

static void check_calls(void)
{
	struct buffer buffer = make_buffer();
	struct stat status;

	EXPECT(!fstat(node, &status) && S_ISCHR(status.st_mode));
	check_bad_calls(buffer);
	check_syncs(buffer);
	check_closed_descriptors();
	check_fork();
}

static void *use_and_free(void *address)
{
	struct buffer buffer = make_buffer();

	write_value(buffer, 1, UINT64_MAX, 0);

	*(uint64_t *)address = buffer.address;
	free_buffer(buffer);
	return NULL;
}

/* The output is wrong if it has what the first thread's job left. */
static void reuse_address(const char *output)
{
	pthread_t thread;
	uint64_t address;

	EXPECT(!pthread_create(&thread, NULL, use_and_free, &address) &&
	       !pthread_join(thread, NULL));
	struct buffer buffer = make_buffer();

	EXPECT(buffer.address == address);
	write_value(buffer, 0, WORDS, 0);
	save(output, buffer);
}

static void *use_and_free_often(void *unused)
{
	for (uint64_t round = 0, address; round < ROUNDS; round++)
		use_and_free(&address);
	return unused;
}

static void race(void)
{
	pthread_t threads[THREADS];

	for (size_t i = 0; i < THREADS; i++)
		EXPECT(!pthread_create(&threads[i], NULL, use_and_free_often, NULL));
	for (size_t i = 0; i < THREADS; i++)
		EXPECT(!pthread_join(threads[i], NULL));
}

static void go_on_in_child(char *program, char *output)
{
	int status;

	write_value(make_buffer(), 0, 1, 0);
	EXPECT(!chdir("elsewhere") && dup2(node, INHERITED_NODE) >= 0);
	if (!fork())
		EXPECT(!execv(program, (char *[]){ program, "inherited", output, NULL }));
	EXPECT(wait(&status) > 0 && !status);
}

static struct buffer copy(const char *input, const char *output)
{
	struct buffer buffer = make_buffer();
	FILE *stream = fopen(input, "rb");
	uint64_t words[WORDS];

	EXPECT(stream && fread(words, sizeof(words), 1, stream) == 1 && !fclose(stream));
	for (size_t i = 0; i < WORDS; i++)
		write_value(buffer, WORDS - 1 - i, words[i], 0);
	save(output, buffer);
	return buffer;
}

static void copy_and_declare(const char *input, const char *output)
{
	grrec_label("reverse");
	grrec_output_at("y", copy(input, output).words, WORDS * sizeof(uint64_t));
}

static void *make_and_free(void *unused)
{
	for (int round = 0; round < ROUNDS; round++)
		free_buffer(make_buffer());
	return unused;
}

/* The process's id stands in for luck, so that every run gets other buffers even on one core. */
static void copy_amid_churn(const char *input, const char *output)
{
	pthread_t threads[THREADS];

	for (pid_t held = getpid() % ROUNDS; held; held--)
		make_buffer();
	for (size_t i = 0; i < THREADS; i++)
		EXPECT(!pthread_create(&threads[i], NULL, make_and_free, NULL));
	copy(input, output);
	for (size_t i = 0; i < THREADS; i++)
		EXPECT(!pthread_join(threads[i], NULL));
}

static const struct client_driver *find_driver(void)
{
	char name[sizeof("panfrost")] = "";

	EXPECT(!call(DRM_IOCTL_VERSION,
		     &(struct drm_version){ .name_len = sizeof(name) - 1, .name = name }));
	if (!strcmp(name, "panfrost"))
		return &panfrost_calls;
	EXPECT(!strcmp(name, "v3d"));
	return &v3d_calls;
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";

	node = strcmp(mode, "inherited") != 0 ? open("/dev/dri/renderD128", O_RDWR)
					      : INHERITED_NODE;
	EXPECT(node >= 0);
	driver = find_driver();
	lists_buffers = strcmp(mode, "unlisted") != 0;
	if (!strcmp(mode, "calls"))
		check_calls();
	else if (!strcmp(mode, "race"))
		race();
	else if (!strcmp(mode, "threads") && argc == 3)
		reuse_address(argv[2]);
	else if (!strcmp(mode, "exec") && argc == 3)
		go_on_in_child(argv[0], argv[2]);
	else if (!strcmp(mode, "inherited") && argc == 3)
		copy("../in.bin", argv[2]);
	else if (!strcmp(mode, "churn") && argc == 4)
		copy_amid_churn(argv[2], argv[3]);
	else if (!strcmp(mode, "declared") && argc == 4)
		copy_and_declare(argv[2], argv[3]);
	else if ((!strcmp(mode, "copy") || !lists_buffers) && argc == 4)
		copy(argv[2], argv[3]);
	else
		fail(__FILE__, __LINE__, "the arguments are known");
	return EXIT_SUCCESS;
}
