/* Host threads that help the caller. Each starts when it is first needed. */
#ifndef MODEL_SHADER_BIFROST_POOL_H
#define MODEL_SHADER_BIFROST_POOL_H

struct pool;

/* Helpers are numbered from 1, and the caller counts as 0. */
typedef void pool_work(void *context, unsigned helper);

struct pool *pool_new(pool_work *work, void *context);
void pool_free(struct pool *pool);

/* Has helpers 1 to `count` each do the work once. */
void pool_start(struct pool *pool, unsigned count);
/* Returns when that is done. Any helper's work that has not begun, the caller does itself. */
void pool_finish(struct pool *pool);

/* The processors that this process may use. */
unsigned pool_processors(void);

#endif
