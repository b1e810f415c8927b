/* Waits on a running program: its calls, its standard input and its end. */
#include "capture/process/run.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "capture/isolate/tracer.h"
#include "capture/wire/wire.h"

enum {
	STOPS_AT_ONCE = 64 /* so that a rerun that is busy with files can't starve its GPU calls */
};

/* What is polled. Each later one is a link. */
enum {
	POLL_CHILD,
	POLL_LISTENER,
	POLL_INPUT,
	POLL_LINKS
};

/* A connection, which is an open file, or one of that file's channels. */
struct link {
	struct drm_file *file;
	bool is_channel;
};

struct server {
	struct run *run;
	pid_t child;
	bool exited;
	struct tracer tracer; /* of a rerun */
	ARRAY(struct pollfd) polled;
	ARRAY(struct link) links;
	int input_pipe[2]; /* we keep both ends, so a write never raises SIGPIPE */
	size_t input_passed;
};

static int child_pipe[2] = { -1, -1 };

static void note_child(int number)
{
	int error = errno;

	(void)!write(child_pipe[1], &number, 1);
	errno = error;
}

static bool watch_children(void)
{
	struct sigaction action = { .sa_handler = note_child, .sa_flags = SA_RESTART };

	return child_pipe[0] >= 0 ||
	       (!pipe2(child_pipe, O_CLOEXEC | O_NONBLOCK) && !sigaction(SIGCHLD, &action, NULL));
}

static bool was_refused(const struct server *server)
{
	return server->run->is_rerun && *server->tracer.overlay->failure.text;
}

static void check_children(struct server *server)
{
	struct run *run = server->run;
	char notes[STOPS_AT_ONCE];
	int status;

	(void)!read(child_pipe[0], notes, sizeof(notes));
	for (unsigned i = 0; i < STOPS_AT_ONCE && !was_refused(server); i++) {
		pid_t id = waitpid(run->is_rerun ? -1 : server->child, &status, WNOHANG | __WALL);

		if (id <= 0)
			return;
		if (run->is_rerun)
			tracer_take(&server->tracer, id, status);
		if (id != server->child || WIFSTOPPED(status))
			continue;
		run->status = status;
		server->exited = true;
		if (!run->is_rerun)
			folder_set_child(0);
	}
	note_child(SIGCHLD);
}

static void close_input(struct server *server, int end)
{
	if (server->input_pipe[end] >= 0)
		close(server->input_pipe[end]);
	server->input_pipe[end] = -1;
}

/* Reads when all that was read has been passed on, and otherwise writes. */
static void pass_input(struct server *server)
{
	byte_array *input = server->run->piped_input;
	struct pollfd *polled = &server->polled.items[POLL_INPUT];
	char chunk[PIPE_BUF];

	if (polled->events == POLLOUT) {
		if (write(polled->fd, input->items + server->input_passed,
			  input->count - server->input_passed) < 0)
			return;
		server->input_passed = input->count;
		*polled = (struct pollfd){ STDIN_FILENO, POLLIN, 0 };
		return;
	}
	ssize_t size = read(STDIN_FILENO, chunk, sizeof(chunk));

	if (size > 0) {
		bytes_append(input, chunk, (size_t)size);
		*polled = (struct pollfd){ server->input_pipe[1], POLLOUT, 0 };
	} else if (!size || (errno != EINTR && errno != EAGAIN)) {
		close_input(server, 1);
		polled->fd = -1;
	}
}

static void add_link(struct server *server, int socket, struct link link)
{
	ARRAY_PUSH(server->polled, (struct pollfd){ socket, POLLIN, 0 });
	ARRAY_PUSH(server->links, link);
}

static void accept_connections(struct server *server)
{
	int connection;

	while ((connection = accept4(server->run->folder->listener, NULL, NULL, SOCK_CLOEXEC)) >= 0)
		add_link(server, connection,
			 (struct link){ drm_file_open(server->run->device), false });
}

/* A closed link has no file, and stays in the lists until drop_closed_links. */
static void close_link(struct server *server, size_t index)
{
	struct link closed = server->links.items[index];

	for (size_t i = 0; closed.file && i < server->links.count; i++) {
		if (i == index ||
		    (!closed.is_channel && server->links.items[i].file == closed.file)) {
			close(server->polled.items[POLL_LINKS + i].fd);
			server->links.items[i].file = NULL;
		}
	}
	if (closed.file && !closed.is_channel)
		drm_file_close(closed.file);
}

static void drop_closed_links(struct server *server)
{
	for (size_t i = server->links.count; i--;) {
		if (server->links.items[i].file)
			continue;
		server->polled.items[POLL_LINKS + i] = server->polled.items[--server->polled.count];
		server->links.items[i] = server->links.items[--server->links.count];
	}
}

static bool serve_link(struct server *server, struct link link, int socket)
{
	char byte;
	int channel;

	if (link.is_channel)
		return serve_call(server->run, link.file, socket);
	if (!wire_receive(socket, &byte, sizeof(byte), &channel))
		return false;
	if (channel >= 0)
		add_link(server, channel, (struct link){ link.file, true });
	return true;
}

/* Closed ones go first, so that what a process left behind is free before the next one asks. */
static void serve_links(struct server *server)
{
	for (size_t i = server->links.count; i--;)
		if (server->polled.items[POLL_LINKS + i].revents & POLLHUP)
			close_link(server, i);
	for (size_t i = server->links.count; i--;) {
		struct pollfd polled = server->polled.items[POLL_LINKS + i];
		struct link link = server->links.items[i];

		if (link.file && polled.revents && !serve_link(server, link, polled.fd))
			close_link(server, i);
	}
	drop_closed_links(server);
}

/* In milliseconds, for poll(). */
static int silence_left(const struct run *run, uint64_t heard_ns)
{
	uint64_t limit_ns = (uint64_t)run->silence_limit_s * NS_PER_SECOND;
	uint64_t silent_ns = clock_now_ns(NULL) - heard_ns;

	if (!limit_ns)
		return -1;
	return silent_ns < limit_ns ? (int)((limit_ns - silent_ns) / NS_PER_MS) : 0;
}

static void serve(struct server *server)
{
	struct run *run = server->run;
	uint64_t heard_ns = clock_now_ns(NULL);

	/* The GPU's user may be a child that outlives the program. */
	while (!server->exited || server->links.count) {
		int limit = silence_left(run, heard_ns);
		int ready = limit ? poll(server->polled.items, server->polled.count, limit) : 0;

		run->fell_silent = !ready;
		if (ready > 0) {
			bool children_changed = server->polled.items[POLL_CHILD].revents;

			serve_links(server);
			if (server->polled.items[POLL_INPUT].revents)
				pass_input(server);
			if (children_changed)
				check_children(server);
			if (server->polled.items[POLL_LISTENER].revents)
				accept_connections(server);
			if (ready > 1 || !children_changed)
				heard_ns = clock_now_ns(NULL);
		}
		if (run->fell_silent || was_refused(server) ||
		    (run->is_rerun && drm_device_failure(run->device)))
			return;
	}
}

static void end_rerun(struct server *server)
{
	struct run *run = server->run;
	const char *pipe = server->tracer.overlay->replaced_pipe;

	if (run->fell_silent && pipe)
		diag_set(&run->obstacle,
			 "a rerun can't share the named pipe %s with other programs", pipe);
	else if (server->tracer.obstacle)
		diag_set(&run->obstacle, "%s", server->tracer.obstacle);
	if (!server->exited)
		run->status = W_EXITCODE(0, SIGKILL);
	tracer_end(&server->tracer);
}

static void stop(struct server *server)
{
	if (server->run->is_rerun)
		end_rerun(server);
	else if (!server->exited)
		waitpid(server->child, &server->run->status, 0);
	folder_set_child(0);
	for (size_t i = 0; i < server->links.count; i++)
		close_link(server, i);
}

bool run_program(struct run *run, struct diag *diag)
{
	struct server server = {
		.run = run,
		.tracer = { run->folder->overlay, .shift = clocks_shift_for(run->rerun_number) },
		.input_pipe = { -1, -1 },
	};

	if (!watch_children() || (run->piped_input && pipe2(server.input_pipe, O_CLOEXEC)))
		return diag_fail(diag, "cannot make a pipe: %s", strerror(errno));
	bool ok = spawn_program(run, run->piped_input ? server.input_pipe[0] : run->streams[0],
				&server.tracer, &server.child, diag);

	if (ok) {
		folder_set_child(run->is_rerun ? -server.child : server.child);
		ARRAY_PUSH(server.polled, (struct pollfd){ child_pipe[0], POLLIN, 0 });
		ARRAY_PUSH(server.polled, (struct pollfd){ run->folder->listener, POLLIN, 0 });
		ARRAY_PUSH(server.polled,
			   (struct pollfd){ run->piped_input ? STDIN_FILENO : -1, POLLIN, 0 });
		serve(&server);
		stop(&server);
	}
	close_input(&server, 0);
	close_input(&server, 1);
	ARRAY_FREE(server.polled);
	ARRAY_FREE(server.links);
	return ok && (!was_refused(&server) || diag_fail(diag, "%s: %s", run->command[0],
							 server.tracer.overlay->failure.text));
}

/* No installation brings these, and without them a program finds no GPU. */
#define API_ADVICE                                                                                 \
	"If it uses OpenCL, run share/gpureplay/scripts/mesa --opencl; if Vulkan, install "        \
	"libvulkan1"

bool run_check(const struct run *run, struct diag *diag)
{
	const char *name = run->command[0], *failure = drm_device_failure(run->device);

	if (failure && *run->label)
		return diag_fail(diag, "%s: labelled '%s': %s", name, run->label, failure);
	if (failure)
		return diag_fail(diag, "%s: %s", name, failure);
	if (run->fell_silent)
		return diag_fail(diag, "%s: neither used the GPU nor ended for %u seconds", name,
				 run->silence_limit_s);
	if (WIFSIGNALED(run->status))
		return diag_fail(diag, "%s: crashed, with signal %d (%s)", name,
				 WTERMSIG(run->status), strsignal(WTERMSIG(run->status)));
	if (WEXITSTATUS(run->status) && !run->used_node && !run->is_rerun)
		return diag_fail(diag,
				 "%s: exited with status %d, before it opened the GPU. " API_ADVICE,
				 name, WEXITSTATUS(run->status));
	return !WEXITSTATUS(run->status) ||
	       diag_fail(diag, "%s: exited with status %d", name, WEXITSTATUS(run->status));
}

void run_explain_no_jobs(const struct run *run, struct diag *diag)
{
	if (!run->used_node)
		diag_set(diag,
			 "never used the GPU: it did not open the render node. It must be linked "
			 "dynamically, keep LD_PRELOAD, and not ask for software "
			 "rendering. " API_ADVICE);
	else
		diag_set(diag,
			 "never used the GPU: it opened the render node, but submitted no job. If "
			 "Mesa has no %s driver here, run scripts/mesa, with --opencl for OpenCL; "
			 "it is in the source tree, and installed in share/gpureplay",
			 drm_device_identity(run->device).driver);
}
