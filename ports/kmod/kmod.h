/* The kernel module's one GPU. */
#ifndef PORTS_KMOD_KMOD_H
#define PORTS_KMOD_KMOD_H

#include <linux/mutex.h>
#include <linux/wait.h>

#include "ports/kernel/hardware.h"
#include "ports/service/session.h"

struct kmod_gpu {
	struct hardware hardware;
	void __iomem *registers[HARDWARE_GROUPS];
	unsigned long raised;
	struct mutex lock;        /* held by whoever uses the GPU */
	wait_queue_head_t events; /* an interrupt came, or one of the flags changed */
	bool borrowed;            /* from a stock driver, which is bound to the device */
	bool wanted;              /* by that driver */
	bool gone;                /* the device has lost its driver, and so its power */
};

extern struct kmod_gpu kmod_gpu;

/* callbacks.c */
void kmod_fill_platform(struct gr_platform *platform);

/* ownership.c */
int kmod_attach(void);
void kmod_detach(void);
bool kmod_take_gpu(struct session *session);
void kmod_give_gpu(struct session *session);

#endif
