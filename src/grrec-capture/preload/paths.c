/* The C library's calls that take a path. They show the render node. */
#include "src/grrec-capture/preload/preload.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

static bool is_within(const char *path, const char *folder)
{
	size_t length = strlen(folder);

	return !strncmp(path, folder, length) && (!path[length] || path[length] == '/');
}

/* The headers promise that paths are not NULL, but programs do pass it, and expect an error. */
static bool is_captured(const char *volatile path)
{
	return path && run_folder();
}

static bool is_node(const char *path)
{
	return is_captured(path) && (!strcmp(path, WIRE_NODE) || !strcmp(path, WIRE_PRIMARY));
}

static const char *redirect_device(const char *path, char buffer[PATH_MAX])
{
	if (!is_captured(path) ||
	    (!is_within(path, WIRE_NODE_FOLDER) &&
	     strncmp(path, WIRE_SYSFS_PREFIX, strlen(WIRE_SYSFS_PREFIX)) != 0))
		return path;
	snprintf(buffer, PATH_MAX, "%s%s", run_folder(), path);
	return buffer;
}

#define DEVICE(path) redirect_device(path, (char[PATH_MAX]){ "" })

static int open_file(int at, const char *path, int flags, mode_t mode)
{
	if (is_node(path))
		return node_open(flags);
	return NEXT(openat)(at, DEVICE(path), flags, mode);
}

static mode_t mode_argument(int flags, va_list arguments)
{
	return flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(arguments, mode_t) : 0;
}

static bool names_node(int at, const char *path, int flags)
{
	return is_node(path) ||
	       (flags & AT_EMPTY_PATH && is_captured(path) && !*path && node_is_descriptor(at));
}

#define DESCRIBE_DEVICE(status, minor)                                                             \
	((status)->st_mode = S_IFCHR | DEFFILEMODE,                                                \
	 (status)->st_rdev = makedev(WIRE_NODE_MAJOR, minor))

#define DEFINE_OPEN(name, at, extra_flags, ...)                                                    \
	EXPORT int name(__VA_ARGS__, int flags, ...)                                               \
	{                                                                                          \
		va_list arguments;                                                                 \
		va_start(arguments, flags);                                                        \
		mode_t mode = mode_argument(flags, arguments);                                     \
		va_end(arguments);                                                                 \
		return open_file(at, path, flags | (extra_flags), mode);                           \
	}                                                                                          \
	/* What _FORTIFY_SOURCE calls instead. */                                                  \
	int __##name##_2(__VA_ARGS__, int flags);                                                  \
	EXPORT int __##name##_2(__VA_ARGS__, int flags)                                            \
	{                                                                                          \
		return open_file(at, path, flags | (extra_flags), 0);                              \
	}

/* Most calls have a second name, for 64-bit offsets. */
#define DEFINE_CALLS(bits, extra_flags)                                                            \
	DEFINE_OPEN(open##bits, AT_FDCWD, extra_flags, const char *path)                           \
	DEFINE_OPEN(openat##bits, at, extra_flags, int at, const char *path)                       \
	EXPORT FILE *fopen##bits(const char *path, const char *mode)                               \
	{                                                                                          \
		return NEXT(fopen##bits)(DEVICE(path), mode);                                      \
	}                                                                                          \
	EXPORT int fstatat##bits(int at, const char *path, struct stat##bits *status, int flags)   \
	{                                                                                          \
		int result = NEXT(fstatat##bits)(at, DEVICE(path), status, flags);                 \
		if (!result && names_node(at, path, flags))                                        \
			DESCRIBE_DEVICE(status, WIRE_NODE_MINOR);                                  \
		if (!result && is_captured(path) && !strcmp(path, WIRE_PRIMARY))                   \
			DESCRIBE_DEVICE(status, WIRE_PRIMARY_MINOR);                               \
		if (!result && is_captured(path) && !strcmp(path, WIRE_DISPLAY))                   \
			DESCRIBE_DEVICE(status, WIRE_DISPLAY_MINOR);                               \
		return result;                                                                     \
	}                                                                                          \
	EXPORT int stat##bits(const char *path, struct stat##bits *status)                         \
	{                                                                                          \
		return fstatat##bits(AT_FDCWD, path, status, 0);                                   \
	}                                                                                          \
	EXPORT int lstat##bits(const char *path, struct stat##bits *status)                        \
	{                                                                                          \
		return fstatat##bits(AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW);                 \
	}                                                                                          \
	EXPORT int fstat##bits(int descriptor, struct stat##bits *status)                          \
	{                                                                                          \
		int result = NEXT(fstat##bits)(descriptor, status);                                \
		if (!result && S_ISSOCK(status->st_mode) && node_is_descriptor(descriptor))        \
			DESCRIBE_DEVICE(status, WIRE_NODE_MINOR);                                  \
		return result;                                                                     \
	}

DEFINE_CALLS(, 0)
DEFINE_CALLS(64, O_LARGEFILE)

EXPORT int statx(int at, const char *path, int flags, unsigned mask, struct statx *status)
{
	return NEXT(statx)(at, DEVICE(path), flags, mask, status);
}

EXPORT int access(const char *path, int mode)
{
	return NEXT(access)(DEVICE(path), mode);
}

EXPORT int faccessat(int at, const char *path, int mode, int flags)
{
	return NEXT(faccessat)(at, DEVICE(path), mode, flags);
}

EXPORT DIR *opendir(const char *path)
{
	return NEXT(opendir)(DEVICE(path));
}

EXPORT ssize_t readlink(const char *path, char *target, size_t size)
{
	return NEXT(readlink)(DEVICE(path), target, size);
}

EXPORT char *realpath(const char *path, char *resolved)
{
	char buffer[PATH_MAX];
	/* Before glibc 2.36, dlsym finds an old realpath that can't allocate its result. */
	char *result = NEXT(realpath)(DEVICE(path), resolved ? resolved : buffer);

	if (resolved || !result)
		return result ? resolved : NULL;
	return strdup(result);
}

char *__realpath_chk(const char *path, char *resolved, size_t size);

EXPORT char *__realpath_chk(const char *path, char *resolved, size_t size)
{
	return NEXT(__realpath_chk)(DEVICE(path), resolved, size);
}
