/* /dev/gpureplay: each open file is a session. */
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>

#include "gr/backends.h"
#include "ports/kmod/kmod.h"

static unsigned int memory_mb = SERVICE_DEFAULT_MEMORY_MB;
module_param(memory_mb, uint, 0444);
MODULE_PARM_DESC(memory_mb, "the most memory that one open file may hold, in MiB");

static unsigned int time_cap_ms;
module_param(time_cap_ms, uint, 0444);
MODULE_PARM_DESC(time_cap_ms, "refuse an entry that may take longer; 0 is no limit");

static unsigned int retries = SERVICE_DEFAULT_RETRIES;
module_param(retries, uint, 0444);
MODULE_PARM_DESC(retries, "how often a replay that fails is tried again");

struct client {
	struct session session;
	struct mutex lock;
};

static bool receive(struct session *session, const struct gr_request *request, void *data)
{
	return !copy_from_user(data, u64_to_user_ptr(request->data), request->size);
}

static void *allocate_zeroed(size_t size)
{
	return size > INT_MAX
		       ? NULL
		       : kvzalloc(size, GFP_KERNEL_ACCOUNT | __GFP_NOWARN | __GFP_RETRY_MAYFAIL);
}

static void release(void *data)
{
	kvfree(data);
}

static struct service service = { .take_gpu = kmod_take_gpu,
				  .give_gpu = kmod_give_gpu,
				  .receive = receive,
				  .allocate_zeroed = allocate_zeroed,
				  .release = release };

static int open_session(struct inode *inode, struct file *file)
{
	struct client *client = kzalloc(sizeof(*client), GFP_KERNEL_ACCOUNT);

	if (!client)
		return -ENOMEM;
	client->session.service = &service;
	mutex_init(&client->lock);
	file->private_data = client;
	return 0;
}

static int close_session(struct inode *inode, struct file *file)
{
	struct client *client = file->private_data;

	session_end(&client->session);
	kfree(client);
	return 0;
}

static long serve(struct file *file, unsigned int command, unsigned long argument)
{
	struct client *client = file->private_data;
	void __user *theirs = (void __user *)argument;
	struct gr_request request;

	if (command != GR_SERVICE_IOCTL)
		return -ENOTTY;
	if (copy_from_user(&request, theirs, sizeof(request)))
		return -EFAULT;
	if (mutex_lock_killable(&client->lock))
		return -EINTR;
	const void *answer = session_serve(&client->session, &request);
	bool lost = answer && copy_to_user(u64_to_user_ptr(request.data), answer, request.size);

	mutex_unlock(&client->lock);
	if (request.fault.status == GR_E_PREEMPTED)
		return READ_ONCE(kmod_gpu.gone) ? -ENODEV : -EINTR;
	return lost || copy_to_user(theirs, &request, sizeof(request)) ? -EFAULT : 0;
}

static const struct file_operations operations = { .owner = THIS_MODULE,
						   .open = open_session,
						   .release = close_session,
						   .unlocked_ioctl = serve,
						   .compat_ioctl = compat_ptr_ioctl };

static struct miscdevice node = {
	.minor = MISC_DYNAMIC_MINOR, .name = KBUILD_MODNAME, .fops = &operations, .mode = 0660
};

static int __init start(void)
{
	int error = kmod_attach();

	if (error)
		return error;
	service.backend = gr_backend_by_number(kmod_gpu.hardware.interface->number);
	service.memory_cap = (u64)memory_mb << 20;
	service.time_cap_ns = (u64)time_cap_ms * NSEC_PER_MSEC;
	service.retries = retries;
	kmod_fill_platform(&service.platform);
	error = misc_register(&node);
	if (error)
		kmod_detach();
	else
		dev_info(kmod_gpu.hardware.device, "gpureplay %s the GPU\n",
			 kmod_gpu.borrowed ? "borrows" : "owns");
	return error;
}
module_init(start);

static void __exit stop(void)
{
	misc_deregister(&node);
	kmod_detach();
}
module_exit(stop);

MODULE_DESCRIPTION("Replays GPUReplay containers");
MODULE_LICENSE("Dual BSD/GPL");
