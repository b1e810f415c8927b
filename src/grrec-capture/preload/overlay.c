/*
 * When a program is run again on magic values, it sees its own changes to files, and nobody else
 * does. So there is nothing to undo, however the run ends, and captures can share an input file.
 */
#include "preload.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	COPY_STEP = 1 << 30,
	MOST_LINKS = 40, /* that Linux follows */
	WANTED = STATX_BASIC_STATS | STATX_BTIME
};

static bool look_up(const char *path, struct statx *status)
{
	return !NEXT(statx)(AT_FDCWD, path, 0, WANTED, status);
}

static bool exists(const char *path)
{
	struct statx status;

	return look_up(path, &status);
}

static bool look_up_overlay(struct statx *status)
{
	char path[PATH_MAX];

	if (!run_folder())
		return false;
	snprintf(path, sizeof(path), "%s" WIRE_OVERLAY, run_folder());
	return look_up(path, status);
}

static bool overlay_is_on(void)
{
	struct statx status;

	return look_up_overlay(&status);
}

/* By inode, so that it follows a rename. An inode that is used again has another birth time. */
static const char *mark_path(const struct statx *status, char path[PATH_MAX])
{
	snprintf(path, PATH_MAX, "%s" WIRE_OVERLAY "/made-%x-%x-%jx-%jx-%x", run_folder(),
		 status->stx_dev_major, status->stx_dev_minor, (uintmax_t)status->stx_ino,
		 (uintmax_t)status->stx_btime.tv_sec, status->stx_btime.tv_nsec);
	return path;
}

void overlay_note_made(int at, const char *path)
{
	char mark[PATH_MAX];
	struct statx status;
	int error = errno;

	if (overlay_is_on() && !NEXT(statx)(at, path, AT_EMPTY_PATH, WANTED, &status))
		NEXT(mkdir)(mark_path(&status, mark), S_IRWXU);
	errno = error;
}

static bool was_made(const char *path)
{
	char mark[PATH_MAX];
	struct statx status;

	return look_up(path, &status) && exists(mark_path(&status, mark));
}

static bool is_overlay(const char *folder)
{
	struct statx overlay, status;

	return look_up_overlay(&overlay) && look_up(folder, &status) &&
	       status.stx_ino == overlay.stx_ino && status.stx_dev_major == overlay.stx_dev_major &&
	       status.stx_dev_minor == overlay.stx_dev_minor;
}

/* Such a name is the run's own, but it may be a link to one of the user's files. */
static bool is_in_own_folder(const char *path)
{
	char folder[PATH_MAX];

	snprintf(folder, sizeof(folder), "%.*s.", (int)(basename(path) - path), path);
	return was_made(folder) || is_overlay(folder);
}

static bool is_symbolic_link(const char *path)
{
	return NEXT(readlink)(path, &(char){ 0 }, 1) >= 0;
}

/* For a file that does not exist, which opening a dangling link would make at the link's end. */
static bool would_be_in_own_folder(const char *path)
{
	char end[PATH_MAX], target[PATH_MAX];

	snprintf(end, sizeof(end), "%s", path);
	for (unsigned links = 0; links <= MOST_LINKS; links++) {
		ssize_t length = NEXT(readlink)(end, target, sizeof(target));

		if (length <= 0)
			return is_in_own_folder(end);
		char *name = *target == '/' ? end : basename(end);

		if (length >= end + sizeof(end) - name)
			return false;
		*(char *)mempcpy(name, target, (size_t)length) = '\0';
	}
	return false;
}

/* Links are followed, since /dev/stdout and the like may lead to a file of the overlay. */
static bool may_change_in_place(const char *path)
{
	char resolved[PATH_MAX];
	struct statx status;

	if (!look_up(path, &status))
		return would_be_in_own_folder(path);
	return was_made(path) ||
	       (status.stx_nlink == 1 && realpath(path, resolved) && is_in_own_folder(resolved));
}

struct file {
	char real[PATH_MAX];
	char overlay[PATH_MAX];
};

/* False for anything but a regular file, or one that could be made. */
static bool find_file(int at, const char *path, struct file *file)
{
	struct statx status;

	if (!path || !*path || !overlay_is_on())
		return false;
	int length = *path == '/' || at == AT_FDCWD
			     ? snprintf(file->real, PATH_MAX, "%s", path)
			     : snprintf(file->real, PATH_MAX, "/proc/self/fd/%d/%s", at, path);

	return length < PATH_MAX && (!look_up(file->real, &status) || S_ISREG(status.stx_mode)) &&
	       wire_overlay_path(run_folder(), file->real, file->overlay);
}

void overlay_note_link(int at, const char *path)
{
	struct file file;
	int error = errno;

	if (find_file(at, path, &file) && may_change_in_place(file.real))
		overlay_note_made(at, path);
	errno = error;
}

static bool copy_file(const char *from, const char *to)
{
	int source = NEXT(open64)(from, O_RDONLY | O_CLOEXEC);
	ssize_t copied = -1;

	if (source < 0)
		return false;
	int target = NEXT(open64)(to, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRWXU);

	if (target >= 0) {
		while ((copied = sendfile(target, source, NULL, COPY_STEP)) > 0)
			continue;
		close(target);
	}
	close(source);
	return !copied;
}

static bool prepare(const struct file *file, int flags)
{
	if (exists(file->overlay))
		return true;
	if (((flags & O_ACCMODE) == O_RDONLY && !(flags & (O_CREAT | O_TRUNC))) ||
	    may_change_in_place(file->real))
		return false;
	/* A file that must be new may well have been left by the first run. */
	if (!(flags & O_CREAT) || !(flags & (O_TRUNC | O_EXCL)))
		copy_file(file->real, file->overlay);
	return true;
}

const char *overlay_redirect(int at, const char *path, int flags, char buffer[PATH_MAX])
{
	struct file file;
	int error = errno;

	if (find_file(at, path, &file) && prepare(&file, flags))
		path = memcpy(buffer, file.overlay, PATH_MAX);
	errno = error;
	return path;
}

/* What the overlay has for a symbolic link is the file that it names, and that stays. */
static int remove_file(const struct file *file)
{
	bool in_overlay = !is_symbolic_link(file->real) && !NEXT(unlink)(file->overlay);

	if (was_made(file->real) || is_in_own_folder(file->real))
		return !NEXT(unlink)(file->real) || in_overlay ? 0 : -1;
	return in_overlay || exists(file->real) ? 0 : -1;
}

bool overlay_remove(int at, const char *path, int *result)
{
	struct file file;

	if (!find_file(at, path, &file))
		return false;
	*result = remove_file(&file);
	return true;
}

bool overlay_rename(int from_at, const char *from, int to_at, const char *to, int *result)
{
	struct file source, target;

	if (!find_file(from_at, from, &source) || !find_file(to_at, to, &target))
		return false;
	const char *old = exists(source.overlay) ? source.overlay : source.real;
	const char *new =
		prepare(&target, O_WRONLY | O_CREAT | O_TRUNC) ? target.overlay : target.real;

	if (!strcmp(source.overlay, target.overlay))
		*result = 0;
	else
		*result = copy_file(old, new) ? remove_file(&source) : -1;
	return true;
}
