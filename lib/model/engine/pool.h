/* Host threads that help the caller. Each starts when it is first needed. */
#ifndef MODEL_ENGINE_POOL_H
#define MODEL_ENGINE_POOL_H

struct pool;

/* Helpers are numbered from 1, and the caller counts as 0. */
typedef void pool_work(void *context, unsigned helper);

struct pool *pool_new(pool_work *work, void *context);
void pool_free(struct pool *pool);

/* Has helpers 1 to `count` each do the work once. */
void pool_start(struct pool *pool, unsigned count);
/*
 * Does the work as helper 0, which may call pool_start(), and returns once all helpers have ended.
 * A lack of memory is passed on only then, so that no helper outlives the call.
 */
void pool_run(struct pool *pool);

/* Returns how many processors this process may use. */
unsigned pool_processors(void);

#endif
