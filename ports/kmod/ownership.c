/*
 * Who has the GPU. If no driver is bound to it, this module binds. Otherwise it borrows the GPU
 * whenever the stock driver has let it fall asleep, which that driver ends with a full reset.
 *
 * A device of ours, the gate, is made a runtime-PM supplier of the GPU. So the kernel wakes the
 * gate before the stock driver touches a register, and that is the request to give the GPU back.
 */
#include <linux/interrupt.h>
#include <linux/io.h>
#include <linux/module.h>
#include <linux/of_platform.h>
#include <linux/pm_domain.h>
#include <linux/pm_qos.h>
#include <linux/pm_runtime.h>

#include "ports/kmod/kmod.h"

struct kmod_gpu kmod_gpu = {
	.lock = __MUTEX_INITIALIZER(kmod_gpu.lock),
	.events = __WAIT_QUEUE_HEAD_INITIALIZER(kmod_gpu.events),
};

static struct device *gate;
static struct device_link *link;
/* The stock driver's governor sees none of our jobs, so this holds the clock up while it sleeps. */
static struct dev_pm_qos_request speed;

static void ask_for_speed(s32 kilohertz)
{
	if (dev_pm_qos_request_active(&speed))
		dev_pm_qos_update_request(&speed, kilohertz);
}

bool kmod_take_gpu(struct session *session)
{
	for (;;) {
		if (wait_event_killable(kmod_gpu.events,
					!READ_ONCE(kmod_gpu.wanted) || READ_ONCE(kmod_gpu.gone)) ||
		    fatal_signal_pending(current) || mutex_lock_killable(&kmod_gpu.lock))
			return false;
		if (!READ_ONCE(kmod_gpu.wanted) && !READ_ONCE(kmod_gpu.gone))
			break;
		mutex_unlock(&kmod_gpu.lock);
		if (READ_ONCE(kmod_gpu.gone))
			return false;
	}
	ask_for_speed(S32_MAX);
	for (unsigned int i = 0; kmod_gpu.borrowed && i < kmod_gpu.hardware.line_count; i++)
		disable_irq(kmod_gpu.hardware.irqs[i]);
	return true;
}

void kmod_give_gpu(struct session *session)
{
	for (unsigned int i = 0; kmod_gpu.borrowed && i < kmod_gpu.hardware.line_count; i++)
		enable_irq(kmod_gpu.hardware.irqs[i]);
	mutex_unlock(&kmod_gpu.lock);
}

/* Raises a flag that ends any replay, and waits until the GPU has been reset. */
static void evict(bool *flag)
{
	WRITE_ONCE(*flag, true);
	wake_up_all(&kmod_gpu.events);
	mutex_lock(&kmod_gpu.lock);
	ask_for_speed(0);
	mutex_unlock(&kmod_gpu.lock);
}

static int stock_driver_wakes(struct device *device)
{
	evict(&kmod_gpu.wanted);
	return 0;
}

static int stock_driver_sleeps(struct device *device)
{
	WRITE_ONCE(kmod_gpu.wanted, false);
	wake_up_all(&kmod_gpu.events);
	return 0;
}

static struct dev_pm_domain gate_callbacks = {
	.ops = { .runtime_resume = stock_driver_wakes, .runtime_suspend = stock_driver_sleeps },
};

static int borrow(struct platform_device *gpu)
{
	struct device *device = &gpu->dev;
	int error;

	/* Only panfrost is known to reset the GPU as it wakes. */
	if (!device->driver || strcmp(device->driver->name, "panfrost") != 0 ||
	    !pm_runtime_enabled(device) || device->pm_domain ||
	    of_find_property(device->of_node, "power-domains", NULL)) {
		dev_err(device,
			"gpureplay can neither bind to the GPU nor borrow it; unbind its driver\n");
		return -EBUSY;
	}
	error = hardware_describe(&kmod_gpu.hardware, gpu);
	if (error)
		return error;
	error = dev_pm_qos_add_request(device, &speed, DEV_PM_QOS_MIN_FREQUENCY, 0);
	if (error < 0)
		return error;
	gate = root_device_register(KBUILD_MODNAME);
	if (IS_ERR(gate))
		return PTR_ERR_OR_ZERO(gate);
	kmod_gpu.borrowed = kmod_gpu.wanted = true;
	dev_pm_domain_set(gate, &gate_callbacks);
	pm_runtime_set_active(gate);
	pm_runtime_enable(gate);
	error = pm_runtime_resume_and_get(device);
	if (error)
		return error;
	link = device_link_add(device, gate,
			       DL_FLAG_STATELESS | DL_FLAG_PM_RUNTIME | DL_FLAG_RPM_ACTIVE);
	pm_runtime_put_autosuspend(device);
	return link ? 0 : -ENOMEM;
}

static void wake_replay(struct hardware *hardware)
{
	wake_up_all(&kmod_gpu.events);
}

static int probe(struct platform_device *device)
{
	int error;

	if (kmod_gpu.hardware.device)
		return -EBUSY;
	kmod_gpu.hardware.raised = &kmod_gpu.raised;
	kmod_gpu.hardware.notify = wake_replay;
	error = hardware_claim(&kmod_gpu.hardware, device);
	if (error)
		kmod_gpu.hardware.device = NULL;
	return error;
}

static struct platform_driver driver = {
	.probe = probe,
	.driver = { .name = KBUILD_MODNAME,
		    .of_match_table = hardware_matches,
		    .probe_type = PROBE_FORCE_SYNCHRONOUS },
};

static int watch_unbinding(struct notifier_block *block, unsigned long event, void *device)
{
	if (event == BUS_NOTIFY_UNBIND_DRIVER && device == kmod_gpu.hardware.device)
		evict(&kmod_gpu.gone);
	return NOTIFY_DONE;
}

static struct notifier_block unbinding = { .notifier_call = watch_unbinding };

static int borrow_first_gpu(void)
{
	struct device_node *node = of_find_matching_node(NULL, hardware_matches);
	struct platform_device *gpu = node ? of_find_device_by_node(node) : NULL;
	int error = -ENODEV;

	of_node_put(node);
	if (gpu) {
		device_lock(&gpu->dev);
		error = borrow(gpu);
		device_unlock(&gpu->dev);
		put_device(&gpu->dev);
	}
	return error;
}

int kmod_attach(void)
{
	struct hardware *hardware = &kmod_gpu.hardware;
	int error = platform_driver_register(&driver);

	if (error)
		return error;
	bus_register_notifier(&platform_bus_type, &unbinding);
	if (!hardware->device)
		error = borrow_first_gpu();
	get_device(hardware->device);
	for (unsigned int i = 0; !error && i < hardware->group_count; i++) {
		kmod_gpu.registers[i] =
			ioremap(hardware->groups[i]->start, resource_size(hardware->groups[i]));
		error = kmod_gpu.registers[i] ? 0 : -ENOMEM;
	}
	if (error)
		kmod_detach();
	return error;
}

void kmod_detach(void)
{
	if (link)
		device_link_del(link);
	if (dev_pm_qos_request_active(&speed))
		dev_pm_qos_remove_request(&speed);
	if (!IS_ERR_OR_NULL(gate)) {
		pm_runtime_disable(gate);
		dev_pm_domain_set(gate, NULL);
		root_device_unregister(gate);
	}
	for (unsigned int i = 0; i < HARDWARE_GROUPS; i++)
		if (kmod_gpu.registers[i])
			iounmap(kmod_gpu.registers[i]);
	bus_unregister_notifier(&platform_bus_type, &unbinding);
	platform_driver_unregister(&driver);
	put_device(kmod_gpu.hardware.device);
}
