#include "model/engine/pool.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>

#include "base/alloc.h"

struct pool {
	pool_work *work;
	void *context;
	pthread_mutex_t lock;
	pthread_cond_t wake, idle;
	ARRAY(pthread_t) threads;
	unsigned wanted, begun, finished;
	bool closing, ran_out_of_memory;
};

struct call {
	struct pool *pool;
	unsigned helper;
};

static void make_call(void *context)
{
	const struct call *call = context;

	call->pool->work(call->pool->context, call->helper);
}

/* The caller holds the lock. */
static void work_once(struct pool *pool)
{
	unsigned helper = ++pool->begun;

	pthread_mutex_unlock(&pool->lock);
	bool had_memory = catch_out_of_memory(make_call, &(struct call){ pool, helper });

	pthread_mutex_lock(&pool->lock);
	pool->ran_out_of_memory |= !had_memory;
	if (++pool->finished == pool->wanted)
		pthread_cond_signal(&pool->idle);
}

static void *serve(void *context)
{
	struct pool *pool = context;

	pthread_mutex_lock(&pool->lock);
	while (!pool->closing) {
		if (pool->begun < pool->wanted)
			work_once(pool);
		else
			pthread_cond_wait(&pool->wake, &pool->lock);
	}
	pthread_mutex_unlock(&pool->lock);
	return NULL;
}

struct pool *pool_new(pool_work *work, void *context)
{
	struct pool *pool = xcalloc(1, sizeof(*pool));

	pool->work = work;
	pool->context = context;
	pthread_mutex_init(&pool->lock, NULL);
	pthread_cond_init(&pool->wake, NULL);
	pthread_cond_init(&pool->idle, NULL);
	return pool;
}

void pool_free(struct pool *pool)
{
	pthread_mutex_lock(&pool->lock);
	pool->closing = true;
	pthread_cond_broadcast(&pool->wake);
	pthread_mutex_unlock(&pool->lock);
	ARRAY_FOR_EACH(thread, pool->threads)
		pthread_join(*thread, NULL);
	ARRAY_FREE(pool->threads);
	pthread_cond_destroy(&pool->idle);
	pthread_cond_destroy(&pool->wake);
	pthread_mutex_destroy(&pool->lock);
	free(pool);
}

/* Signals stay with the program's own threads. If the host refuses a thread, fewer will do. */
static void add_threads(struct pool *pool, unsigned count)
{
	sigset_t all, before;
	pthread_t thread;

	/* Nothing may fail while the signals are blocked. */
	pool->threads.items =
		array_reserve(pool->threads.items, &pool->threads.capacity, count, sizeof(thread));
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	while (pool->threads.count < count && !pthread_create(&thread, NULL, serve, pool))
		ARRAY_PUSH(pool->threads, thread);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void pool_start(struct pool *pool, unsigned count)
{
	if (pool->threads.count < count)
		add_threads(pool, count);
	pthread_mutex_lock(&pool->lock);
	pool->wanted = count;
	pool->begun = pool->finished = 0;
	pthread_mutex_unlock(&pool->lock);
	pthread_cond_broadcast(&pool->wake);
}

void pool_run(struct pool *pool)
{
	bool had_memory = catch_out_of_memory(make_call, &(struct call){ pool, 0 });

	pthread_mutex_lock(&pool->lock);
	while (pool->begun < pool->wanted)
		work_once(pool);
	while (pool->finished < pool->wanted)
		pthread_cond_wait(&pool->idle, &pool->lock);
	pthread_mutex_unlock(&pool->lock);
	if (!had_memory || pool->ran_out_of_memory)
		out_of_memory();
}

unsigned pool_processors(void)
{
	cpu_set_t allowed;

	return sched_getaffinity(0, sizeof(allowed), &allowed) ? 1 : (unsigned)CPU_COUNT(&allowed);
}
