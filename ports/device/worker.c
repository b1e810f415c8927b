/* The thread on which a network's runs go on while the caller does something else. */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "ports/device/device.h"

static enum gr_status fail(const struct gr_network *network, int error)
{
	return device_fail(GR_E_SYSTEM, error, network->name, "cannot run in the background: %s",
			   strerror(error));
}

enum gr_status worker_open(struct gr_network *network)
{
	sem_init(&network->worker.asked, 0, 0);
	network->worker.answers = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	return network->worker.answers < 0 ? fail(network, errno) : GR_OK;
}

static void *work(void *context)
{
	struct gr_network *network = context;
	struct worker *worker = &network->worker;

	while (!TEMP_FAILURE_RETRY(sem_wait(&worker->asked)) && worker->entry != GR_NONE) {
		enum gr_status status = network_run(network, worker->entry);

		if (status)
			device_keep_failure(&worker->failure);
		worker->status = status;
		eventfd_write(worker->answers, 1);
	}
	return NULL;
}

/* Signals are left to the program's own threads. */
static int start_thread(struct gr_network *network)
{
	sigset_t all, before;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	int error = pthread_create(&network->worker.thread, NULL, work, network);

	pthread_sigmask(SIG_SETMASK, &before, NULL);
	network->worker.exists = !error;
	return error;
}

enum gr_status gr_network_start(struct gr_network *network, uint32_t entry)
{
	enum gr_status status = network_check_run(network, entry);
	int error = status || network->worker.exists ? 0 : start_thread(network);

	if (status || error)
		return status ? status : fail(network, error);
	network->is_running = true;
	network->worker.entry = entry;
	sem_post(&network->worker.asked);
	return GR_OK;
}

enum gr_status gr_network_poll(struct gr_network *network, uint64_t timeout_ns)
{
	struct worker *worker = &network->worker;
	const struct timespec timeout = clock_timespec(timeout_ns);
	eventfd_t count;

	if (!network->is_running)
		return network_refuse(network, GR_REASON_NOT_RUNNING, GR_NONE);
	if (timeout_ns)
		ppoll(&(struct pollfd){ .fd = worker->answers, .events = POLLIN }, 1,
		      timeout_ns == UINT64_MAX ? NULL : &timeout, NULL);
	if (eventfd_read(worker->answers, &count))
		return GR_PENDING;
	enum gr_status status = worker->status;

	network->is_running = false;
	return status ? device_fail_as(&worker->failure) : GR_OK;
}

int gr_network_descriptor(const struct gr_network *network)
{
	return network->worker.answers;
}

void worker_close(struct gr_network *network)
{
	struct worker *worker = &network->worker;

	while (network->is_running)
		gr_network_poll(network, UINT64_MAX);
	if (worker->exists) {
		worker->entry = GR_NONE;
		sem_post(&worker->asked);
		pthread_join(worker->thread, NULL);
	}
	if (worker->answers >= 0)
		close(worker->answers);
}
