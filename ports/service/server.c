#include "ports/service/server.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/param.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "ports/service/stream.h"

struct client {
	struct session session; /* first, so that one leads to the other */
	int socket;
	uint64_t unread; /* of the request's data */
	pthread_t thread;
	bool started;
	atomic_bool done;
};

/* Tickets give the GPU out in the order in which it was asked for. */
static struct {
	pthread_mutex_t lock;
	pthread_cond_t moved;
	uint64_t next_ticket, turn;
	const struct client *holder;
} gpu = { .lock = PTHREAD_MUTEX_INITIALIZER, .moved = PTHREAD_COND_INITIALIZER };

static void wait_for_turn(const struct client *client)
{
	pthread_mutex_lock(&gpu.lock);
	for (uint64_t ticket = gpu.next_ticket++; gpu.turn != ticket;)
		pthread_cond_wait(&gpu.moved, &gpu.lock);
	gpu.holder = client;
	pthread_mutex_unlock(&gpu.lock);
}

static void give_gpu(struct session *session)
{
	(void)session;
	pthread_mutex_lock(&gpu.lock);
	gpu.turn++;
	pthread_cond_broadcast(&gpu.moved);
	pthread_mutex_unlock(&gpu.lock);
}

static bool has_hung_up(const struct client *client)
{
	return poll(&(struct pollfd){ .fd = client->socket }, 1, 0) > 0;
}

static bool take_gpu(struct session *session)
{
	if (has_hung_up((struct client *)session))
		return false;
	wait_for_turn((struct client *)session);
	return true;
}

static int preempt_requested(void *context)
{
	(void)context;
	return has_hung_up(gpu.holder);
}

static bool receive(struct session *session, const struct gr_request *request, void *data)
{
	struct client *client = (struct client *)session;

	client->unread = 0;
	return gr_stream_receive(client->socket, data, request->size);
}

static void *allocate_zeroed(size_t size)
{
	return calloc(1, size);
}

/* The data of a refused request comes all the same. */
static bool skip_unread(struct client *client)
{
	char waste[4096];

	for (uint64_t part; client->unread; client->unread -= part) {
		part = MIN(client->unread, sizeof(waste));
		if (!gr_stream_receive(client->socket, waste, part))
			return false;
	}
	return true;
}

static bool serve_request(struct client *client)
{
	struct gr_request request;

	if (!gr_stream_receive(client->socket, &request, sizeof(request)))
		return false;
	client->unread = request_brings_data(&request) ? request.size : 0;
	const void *answer = session_serve(&client->session, &request);

	return skip_unread(client) && gr_stream_send(client->socket, &request, sizeof(request)) &&
	       (!answer || gr_stream_send(client->socket, answer, request.size));
}

static void *serve_client(void *argument)
{
	struct client *client = argument;

	while (serve_request(client))
		continue;
	/* The platform's allocator has no lock of its own. */
	wait_for_turn(client);
	session_end(&client->session);
	give_gpu(&client->session);
	shutdown(client->socket, SHUT_RDWR);
	client->done = true;
	return NULL;
}

static void end_client(struct client *client)
{
	if (!client->started)
		return;
	pthread_join(client->thread, NULL);
	close(client->socket);
	client->started = false;
}

/* One client too many is hung up on. */
static void admit(int socket, struct client *clients, unsigned count, const struct service *service)
{
	for (struct client *client = clients; client < clients + count; client++) {
		if (client->started && !client->done)
			continue;
		end_client(client);
		*client = (struct client){ .session.service = service, .socket = socket };
		client->started = !pthread_create(&client->thread, NULL, serve_client, client);
		if (client->started)
			return;
		break;
	}
	close(socket);
}

/* A daemon that was killed leaves its socket behind. */
static void remove_dead_socket(const char *path)
{
	struct stat status;

	if (lstat(path, &status) || !S_ISSOCK(status.st_mode))
		return;
	int living = gr_service_open(path);

	if (living >= 0)
		close(living);
	else if (errno == ECONNREFUSED)
		unlink(path);
}

static bool start_listening(int listener, const struct server_options *options)
{
	struct sockaddr_un address;

	remove_dead_socket(options->path);
	mode_t mask = umask(~options->mode & ACCESSPERMS);
	bool bound = gr_stream_address(options->path, &address) &&
		     !bind(listener, (struct sockaddr *)&address, sizeof(address));

	umask(mask);
	return bound && !listen(listener, SOMAXCONN);
}

static int open_stop_signals(void)
{
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	sigaddset(&signals, SIGHUP);
	pthread_sigmask(SIG_BLOCK, &signals, NULL);
	return signalfd(-1, &signals, SFD_CLOEXEC);
}

static void accept_until_stopped(int listener, int stop, const struct server_options *options)
{
	struct pollfd events[] = { { .fd = listener, .events = POLLIN },
				   { .fd = stop, .events = POLLIN } };
	struct client *clients = xcalloc(options->most_clients, sizeof(*clients));
	struct service service = options->service;

	service.platform.preempt_requested = preempt_requested;
	service.take_gpu = take_gpu;
	service.give_gpu = give_gpu;
	service.receive = receive;
	service.allocate_zeroed = allocate_zeroed;
	service.release = free;
	while (TEMP_FAILURE_RETRY(poll(events, COUNT_OF(events), -1)) > 0 && !events[1].revents) {
		int socket = accept4(listener, NULL, NULL, SOCK_CLOEXEC);

		if (socket >= 0)
			admit(socket, clients, options->most_clients, &service);
	}
	for (unsigned i = 0; i < options->most_clients; i++)
		if (clients[i].started)
			shutdown(clients[i].socket, SHUT_RDWR);
	for (unsigned i = 0; i < options->most_clients; i++)
		end_client(&clients[i]);
	free(clients);
}

bool server_run(const struct server_options *options, struct diag *diag)
{
	int stop = open_stop_signals();
	int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	bool listening = stop >= 0 && listener >= 0 && start_listening(listener, options);

	if (listening) {
		accept_until_stopped(listener, stop, options);
		unlink(options->path);
	} else {
		diag_set(diag, "%s: cannot listen: %s", options->path, strerror(errno));
	}
	close(listener);
	close(stop);
	return listening;
}
