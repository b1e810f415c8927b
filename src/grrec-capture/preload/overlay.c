/*
 * When a program is run again on magic values, it sees its own changes to files, and nobody else
 * does. So there is nothing to undo, however the run ends, and captures can share an input file.
 */
#include "preload.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	COPY_STEP = 1 << 30
};

static bool look_up(const char *path, struct statx *status)
{
	return !NEXT(statx)(AT_FDCWD, path, 0, STATX_BASIC_STATS | STATX_BTIME, status);
}

static bool exists(const char *path)
{
	struct statx status;

	return look_up(path, &status);
}

/* Where birth times are not kept, a file's last change will do: this run changes no old file. */
static bool born_after(const struct statx *file, const struct statx_timestamp *start)
{
	bool known = file->stx_mask & STATX_BTIME;
	const struct statx_timestamp *birth = known ? &file->stx_btime : &file->stx_ctime;

	return (known || S_ISREG(file->stx_mode)) &&
	       (birth->tv_sec != start->tv_sec ? birth->tv_sec > start->tv_sec
					       : birth->tv_nsec > start->tv_nsec);
}

/* What this run made by other means, such as mkstemp and mkdir, is its own to change. */
static bool belongs_to_run(const char *path)
{
	char other[PATH_MAX];
	struct statx start, status;

	snprintf(other, sizeof(other), "%s" WIRE_SOCKET, run_folder());
	if (!look_up(other, &start))
		return false;
	snprintf(other, sizeof(other), "%.*s.", (int)(basename(path) - path), path);
	return (look_up(path, &status) || look_up(other, &status)) &&
	       born_after(&status, &start.stx_mtime);
}

struct file {
	char real[PATH_MAX];
	char overlay[PATH_MAX];
};

static bool overlay_is_on(void)
{
	char path[PATH_MAX];

	if (!run_folder())
		return false;
	snprintf(path, sizeof(path), "%s" WIRE_OVERLAY, run_folder());
	return exists(path);
}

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
	    belongs_to_run(file->real))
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

static int remove_file(const struct file *file)
{
	if (!NEXT(unlink)(file->overlay))
		return 0;
	if (belongs_to_run(file->real))
		return NEXT(unlink)(file->real);
	return exists(file->real) ? 0 : -1;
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
