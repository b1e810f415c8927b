/* The C library's calls that take a path. They show the render node, and apply the overlay. */
#include "preload.h"

#include <dirent.h>
#include <fcntl.h>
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

static const char *redirect(int at, const char *path, int flags, char buffer[PATH_MAX])
{
	const char *device = redirect_device(path, buffer);

	return device != path ? device : overlay_redirect(at, path, flags, buffer);
}

#define DEVICE(path) redirect_device(path, (char[PATH_MAX]){ "" })
#define REDIRECT(at, path, flags) redirect(at, path, flags, (char[PATH_MAX]){ "" })

static int note_made(int descriptor)
{
	if (descriptor >= 0)
		overlay_note_made(descriptor, "");
	return descriptor;
}

static int open_file(int at, const char *path, int flags, mode_t mode)
{
	if (is_node(path))
		return node_open(flags);
	int descriptor = NEXT(openat)(at, REDIRECT(at, path, flags), flags, mode);

	return (flags & O_TMPFILE) == O_TMPFILE ? note_made(descriptor) : descriptor;
}

static mode_t mode_argument(int flags, va_list arguments)
{
	return flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(arguments, mode_t) : 0;
}

static int flags_of_mode(const char *mode)
{
	if (*mode == 'r')
		return strchr(mode, '+') ? O_RDWR : O_RDONLY;
	return O_WRONLY | O_CREAT | (*mode == 'w' ? O_TRUNC : 0);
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
	EXPORT int creat##bits(const char *path, mode_t mode)                                      \
	{                                                                                          \
		return open##bits(path, O_WRONLY | O_CREAT | O_TRUNC, mode);                       \
	}                                                                                          \
	EXPORT FILE *fopen##bits(const char *path, const char *mode)                               \
	{                                                                                          \
		return NEXT(fopen##bits)(REDIRECT(AT_FDCWD, path, flags_of_mode(mode)), mode);     \
	}                                                                                          \
	EXPORT FILE *freopen##bits(const char *path, const char *mode, FILE *stream)               \
	{                                                                                          \
		return NEXT(freopen##bits)(REDIRECT(AT_FDCWD, path, flags_of_mode(mode)), mode,    \
					   stream);                                                \
	}                                                                                          \
	EXPORT int truncate##bits(const char *path, off##bits##_t length)                          \
	{                                                                                          \
		return NEXT(truncate##bits)(REDIRECT(AT_FDCWD, path, O_WRONLY), length);           \
	}                                                                                          \
	EXPORT int fstatat##bits(int at, const char *path, struct stat##bits *status, int flags)   \
	{                                                                                          \
		int result = NEXT(fstatat##bits)(at, REDIRECT(at, path, O_RDONLY), status, flags); \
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

#define DEFINE_TEMPORARY_CALLS(bits)                                                               \
	EXPORT int mkostemps##bits(char *pattern, int suffix_length, int flags)                    \
	{                                                                                          \
		return note_made(NEXT(mkostemps##bits)(pattern, suffix_length, flags));            \
	}                                                                                          \
	EXPORT int mkstemps##bits(char *pattern, int suffix_length)                                \
	{                                                                                          \
		return mkostemps##bits(pattern, suffix_length, 0);                                 \
	}                                                                                          \
	EXPORT int mkostemp##bits(char *pattern, int flags)                                        \
	{                                                                                          \
		return mkostemps##bits(pattern, 0, flags);                                         \
	}                                                                                          \
	EXPORT int mkstemp##bits(char *pattern)                                                    \
	{                                                                                          \
		return mkostemps##bits(pattern, 0, 0);                                             \
	}

DEFINE_CALLS(, 0)
DEFINE_CALLS(64, O_LARGEFILE)
DEFINE_TEMPORARY_CALLS()
DEFINE_TEMPORARY_CALLS(64)

EXPORT char *mkdtemp(char *pattern)
{
	char *made = NEXT(mkdtemp)(pattern);

	if (made)
		overlay_note_made(AT_FDCWD, made);
	return made;
}

EXPORT int mkdirat(int at, const char *path, mode_t mode)
{
	int result = NEXT(mkdirat)(at, path, mode);

	if (!result)
		overlay_note_made(at, path);
	return result;
}

EXPORT int mkdir(const char *path, mode_t mode)
{
	return mkdirat(AT_FDCWD, path, mode);
}

EXPORT int linkat(int from_at, const char *from, int to_at, const char *to, int flags)
{
	overlay_note_link(from_at, from);
	return NEXT(linkat)(from_at, from, to_at, to, flags);
}

EXPORT int link(const char *from, const char *to)
{
	return linkat(AT_FDCWD, from, AT_FDCWD, to, 0);
}

EXPORT int statx(int at, const char *path, int flags, unsigned mask, struct statx *status)
{
	return NEXT(statx)(at, REDIRECT(at, path, O_RDONLY), flags, mask, status);
}

EXPORT int access(const char *path, int mode)
{
	return NEXT(access)(REDIRECT(AT_FDCWD, path, O_RDONLY), mode);
}

EXPORT int faccessat(int at, const char *path, int mode, int flags)
{
	return NEXT(faccessat)(at, REDIRECT(at, path, O_RDONLY), mode, flags);
}

EXPORT int chmod(const char *path, mode_t mode)
{
	return NEXT(chmod)(REDIRECT(AT_FDCWD, path, O_WRONLY), mode);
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

EXPORT int unlinkat(int at, const char *path, int flags)
{
	int result;

	return overlay_remove(at, path, &result) ? result : NEXT(unlinkat)(at, path, flags);
}

EXPORT int unlink(const char *path)
{
	return unlinkat(AT_FDCWD, path, 0);
}

EXPORT int remove(const char *path)
{
	int result;

	return overlay_remove(AT_FDCWD, path, &result) ? result : NEXT(remove)(path);
}

EXPORT int renameat2(int from_at, const char *from, int to_at, const char *to, unsigned flags)
{
	int result;

	return overlay_rename(from_at, from, to_at, to, &result)
		       ? result
		       : NEXT(renameat2)(from_at, from, to_at, to, flags);
}

EXPORT int renameat(int from_at, const char *from, int to_at, const char *to)
{
	return renameat2(from_at, from, to_at, to, 0);
}

EXPORT int rename(const char *from, const char *to)
{
	return renameat2(AT_FDCWD, from, AT_FDCWD, to, 0);
}
