#include "capture/isolate/syscalls.h"

#include <errno.h>
#include <linux/fs.h>
#include <linux/futex.h>
#include <time.h>

/* Linux numbers new calls alike on every processor. We can't tell what these do to files. */
enum {
	FIRST_UNKNOWN_CALL = 451,
	LAST_UNKNOWN_CALL = 511
};

static void refuse(const struct call *call)
{
	diag_set(&call->overlay->failure, "it uses %s, which could change your files in a rerun",
		 call->syscall->name);
}

static void refuse_flags(const struct call *call)
{
	diag_set(
		&call->overlay->failure,
		"it sets a file's flags, as chattr does, which could change your files in a rerun");
}

/* Programs expect that a kernel may lack these, and do without. */
static void deny(const struct call *call)
{
	free(call->tracee->obstacle);
	call->tracee->obstacle = xasprintf("a rerun can't use %s", call->syscall->name);
	tracee_answer(call->tracee, -ENOSYS);
}

#define PATH(use, index)                                                                           \
	{                                                                                          \
		USE_##use, index, false                                                            \
	}
#define AT(use, index)                                                                             \
	{                                                                                          \
		USE_##use, index, true                                                             \
	}
#define ON(name, ...)                                                                              \
	{                                                                                          \
		name, redirect_paths, .paths = __VA_ARGS__                                         \
	}
#define WHEN(index, mask, value) .condition = { index, SCMP_CMP_MASKED_EQ, mask, value }
#define WAIT(name, ...)                                                                            \
	{                                                                                          \
		name, clocks_restore_deadline, .deadline = __VA_ARGS__                             \
	}
#define FUTEX(name, command) WAIT(name, 3, WHEN(1, (uint32_t)FUTEX_CMD_MASK, command))
#define IF_ABSOLUTE WHEN(1, TIMER_ABSTIME, TIMER_ABSTIME)
#define WAITS(suffix, timer_suffix)                                                                \
	FUTEX("futex" suffix, FUTEX_WAIT_BITSET), FUTEX("futex" suffix, FUTEX_WAIT_REQUEUE_PI),    \
		FUTEX("futex" suffix, FUTEX_LOCK_PI), FUTEX("futex" suffix, FUTEX_LOCK_PI2),       \
		WAIT("clock_nanosleep" suffix, 2, IF_ABSOLUTE), WAIT("mq_timedsend" suffix, 4),    \
		WAIT("mq_timedreceive" suffix, 4),                                                 \
		WAIT("timer_settime" timer_suffix, 2, .times_before = 1, IF_ABSOLUTE),             \
		WAIT("timerfd_settime" timer_suffix, 2, .times_before = 1, IF_ABSOLUTE)

/* A processor has only some of these. */
static const struct syscall syscalls[] = {
	/* The filter gives the first for any call of another instruction set. */
	{ "a program for another instruction set, such as a 32-bit one", .handle = refuse },

	ON("open", { PATH(OPEN, 0) }),
	ON("openat", { AT(OPEN, 1) }),
	ON("creat", { PATH(WRITE, 0) }),
	ON("execve", { PATH(RUN, 0) }),
	ON("execveat", { AT(RUN, 1) }, .flags = 4),

	ON("stat", { PATH(READ, 0) }),
	ON("stat64", { PATH(READ, 0) }),
	ON("lstat", { PATH(READ, 0) }, .keeps_link = true),
	ON("lstat64", { PATH(READ, 0) }, .keeps_link = true),
	ON("newfstatat", { AT(READ, 1) }, .flags = 3),
	ON("fstatat64", { AT(READ, 1) }, .flags = 3),
	ON("statx", { AT(READ, 1) }, .flags = 2),
	ON("statfs", { PATH(READ, 0) }),
	ON("statfs64", { PATH(READ, 0) }),
	ON("access", { PATH(READ, 0) }),
	ON("faccessat", { AT(READ, 1) }),
	ON("faccessat2", { AT(READ, 1) }, .flags = 3),
	ON("chdir", { PATH(READ, 0) }),
	ON("getxattr", { PATH(READ, 0) }),
	ON("lgetxattr", { PATH(READ, 0) }, .keeps_link = true),
	ON("listxattr", { PATH(READ, 0) }),
	ON("llistxattr", { PATH(READ, 0) }, .keeps_link = true),
	ON("inotify_add_watch", { PATH(READ, 1) }),
	ON("name_to_handle_at", { AT(READ, 1) }, .keeps_link = true, .flags = 4),
	{ "readlink", redirect_readlink, { PATH(READ, 0) }, .keeps_link = true },
	{ "readlinkat", redirect_readlink, { AT(READ, 1) }, .keeps_link = true },
	{ "getcwd", .handle = redirect_getcwd },

	ON("truncate", { PATH(CHANGE, 0) }),
	ON("truncate64", { PATH(CHANGE, 0) }),
	ON("chmod", { PATH(CHANGE, 0) }),
	ON("fchmodat", { AT(CHANGE, 1) }),
	ON("chown", { PATH(CHANGE, 0) }),
	ON("chown32", { PATH(CHANGE, 0) }),
	ON("lchown", { PATH(CHANGE, 0) }, .keeps_link = true),
	ON("lchown32", { PATH(CHANGE, 0) }, .keeps_link = true),
	ON("fchownat", { AT(CHANGE, 1) }, .flags = 4),
	ON("utime", { PATH(CHANGE, 0) }),
	ON("utimes", { PATH(CHANGE, 0) }),
	ON("futimesat", { AT(CHANGE, 1) }),
	ON("utimensat", { AT(CHANGE, 1) }, .flags = 3),
	ON("utimensat_time64", { AT(CHANGE, 1) }, .flags = 3),
	ON("setxattr", { PATH(CHANGE, 0) }),
	ON("lsetxattr", { PATH(CHANGE, 0) }, .keeps_link = true),
	ON("removexattr", { PATH(CHANGE, 0) }),
	ON("lremovexattr", { PATH(CHANGE, 0) }, .keeps_link = true),
	/* These change a file even if it was opened only to be read. */
	{ "fchmod", redirect_descriptor, { AT(CHANGE, 1) }, .by_path = "fchmodat" },
	{ "fchown", redirect_descriptor, { AT(CHANGE, 1) }, .flags = 4, .by_path = "fchownat" },
	{ "fchown32", redirect_descriptor, { AT(CHANGE, 1) }, .flags = 4, .by_path = "fchownat" },
	{ "fsetxattr", redirect_descriptor, { PATH(CHANGE, 0) }, .by_path = "setxattr" },
	{ "fremovexattr", redirect_descriptor, { PATH(CHANGE, 0) }, .by_path = "removexattr" },
	{ "ioctl", refuse_flags, WHEN(1, UINT32_MAX, FS_IOC_SETFLAGS) },
	{ "ioctl", refuse_flags, WHEN(1, UINT32_MAX, FS_IOC_FSSETXATTR) },

	ON("mkdir", { PATH(CREATE, 0) }),
	ON("mkdirat", { AT(CREATE, 1) }),
	ON("mknod", { PATH(CREATE, 0) }),
	ON("mknodat", { AT(CREATE, 1) }),
	ON("symlink", { PATH(CREATE, 1) }),
	ON("symlinkat", { AT(CREATE, 2) }),
	ON("link", { PATH(LINK, 0), PATH(CREATE, 1) }, .keeps_link = true),
	ON("linkat", { AT(LINK, 1), AT(CREATE, 3) }, .keeps_link = true, .flags = 4),
	ON("unlink", { PATH(REMOVE, 0) }),
	ON("unlinkat", { AT(REMOVE, 1) }),
	ON("rmdir", { PATH(REMOVE, 0) }),
	ON("rename", { PATH(MOVE, 0), PATH(REMOVE, 1) }),
	ON("renameat", { AT(MOVE, 1), AT(REMOVE, 3) }),
	ON("renameat2", { AT(MOVE, 1), AT(REMOVE, 3) }, .flags = 4),
	{ "bind", redirect_socket, .paths = { PATH(CREATE, 1) } },
	{ "connect", redirect_socket, .paths = { PATH(READ, 1) } },

	{ "openat2", .handle = deny },
	{ "io_uring_setup", .handle = deny },
	{ "ptrace", .handle = deny },
	{ "mount", .handle = refuse },
	{ "umount2", .handle = refuse },
	{ "open_tree", .handle = refuse },
	{ "move_mount", .handle = refuse },
	{ "mount_setattr", .handle = refuse },
	{ "fsopen", .handle = refuse },
	{ "fspick", .handle = refuse },
	{ "chroot", .handle = refuse },
	{ "pivot_root", .handle = refuse },
	{ "setns", .handle = refuse },
	{ "open_by_handle_at", .handle = refuse },
	{ "pidfd_getfd", .handle = refuse },
	{ "swapon", .handle = refuse },
	{ "acct", .handle = refuse },

	WAITS("", ""),
	WAITS("_time64", "64"),
};

const struct syscall *syscall_at(unsigned long index)
{
	return &syscalls[index < COUNT_OF(syscalls) ? index : 0];
}

static int add_rule(scmp_filter_ctx filter, uint32_t index)
{
	const struct syscall *syscall = &syscalls[index];
	int number = seccomp_syscall_resolve_name(syscall->name);
	struct scmp_arg_cmp conditions[2];
	unsigned count = 0;

	if (syscall->condition.op)
		conditions[count++] = syscall->condition;
	if (syscall->deadline)
		conditions[count++] = SCMP_CMP((unsigned)syscall->deadline, SCMP_CMP_NE, 0, 0);
	return number < 0 ? 0
			  : seccomp_rule_add_array(filter, SCMP_ACT_TRACE(index), number, count,
						   conditions);
}

int syscalls_load_filter(void)
{
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);

	if (!filter)
		return ENOMEM;
	int result = seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_TRACE(0));

	seccomp_attr_set(filter, SCMP_FLTATR_API_SYSRAWRC, 1);
	/* The filter is no sandbox, so the program need not pay for Spectre's mitigations. */
	seccomp_attr_set(filter, SCMP_FLTATR_CTL_SSB, 1);
	for (uint32_t i = 1; !result && i < COUNT_OF(syscalls); i++)
		result = add_rule(filter, i);
	for (int number = FIRST_UNKNOWN_CALL; !result && number <= LAST_UNKNOWN_CALL; number++)
		result = seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), number, 0);
	if (!result)
		result = seccomp_load(filter);
	seccomp_release(filter);
	return -result;
}
