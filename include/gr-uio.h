/*
 * libgr's platform in Linux user space, on the gpureplay_uio module and no GPU driver.
 *
 *	struct gr_uio *uio = gr_uio_open(NULL);
 *	gr_init(&gr, gr_uio_backend(uio), gr_uio_platform(uio), NULL);
 *
 * See gr-uio(3).
 */
#ifndef GR_UIO_H
#define GR_UIO_H

#include "gr.h"

#ifdef __cplusplus
extern "C" {
#endif

struct gr_uio;

/* Opens /dev/uioN, or with NULL the first that is the module's. Returns NULL and sets errno. */
struct gr_uio *gr_uio_open(const char *path);
/* Call gr_cleanup() first. Takes NULL. */
void gr_uio_close(struct gr_uio *uio);

gr_backend_function *gr_uio_backend(const struct gr_uio *uio);
const struct gr_platform *gr_uio_platform(const struct gr_uio *uio);

#ifdef __cplusplus
}
#endif

#endif
