/*
 * A software GPU as a platform for libgr, so that a program can be written and tested with no
 * board. libgr-model(3) has an example. These calls end the process if the host runs out of memory.
 */
#ifndef GR_MODEL_H
#define GR_MODEL_H

#include <gr.h>

#ifdef __cplusplus
extern "C" {
#endif

struct gr_model;

/* Takes a GPU's name, such as "mali-g52". NULL if there is no model of it. */
struct gr_model *gr_model_open(const char *gpu);
/* After gr_cleanup(). Takes NULL. */
void gr_model_close(struct gr_model *model);

/* For gr_init(). Copy it to add callbacks of your own, such as check_signature. */
const struct gr_platform *gr_model_platform(struct gr_model *model);

/* Takes a fault as grrun's --inject does. Returns 0, or -1 if the text is not one. */
int gr_model_inject(struct gr_model *model, const char *fault);
/* What the model found wrong since the last call, in words; or NULL. */
const char *gr_model_take_fault(struct gr_model *model);

#ifdef __cplusplus
}
#endif

#endif
