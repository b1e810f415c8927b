/* Copies one of the user's files, folders, links or named pipes into the overlay. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "capture/isolate/overlay.h"

enum {
	COPY_STEP = 1 << 30
};

static bool copy_range(int source, int target, off_t start, off_t end)
{
	ssize_t copied = lseek(target, start, SEEK_SET) < 0 ? -1 : 1;

	while (copied > 0 && start < end)
		copied = sendfile(target, source, &start,
				  end - start < COPY_STEP ? (size_t)(end - start) : COPY_STEP);
	return copied >= 0;
}

/* Holes stay holes. Mesa's cache has an index that is mostly one, and each rerun copies that. */
static int copy_contents(const char *from, int target)
{
	int source = open(from, O_RDONLY | O_CLOEXEC);

	if (source < 0)
		return errno;
	bool ok = !ftruncate(target, lseek(source, 0, SEEK_END));

	for (off_t start, end = 0; ok && (start = lseek(source, end, SEEK_DATA)) >= 0;) {
		end = lseek(source, start, SEEK_HOLE);
		ok = end > start && copy_range(source, target, start, end);
	}
	int error = ok && errno == ENXIO ? 0 : errno;

	close(source);
	return error;
}

static int copy_regular_file(const char *from, const char *to, bool with_contents)
{
	int target = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRWXU);

	if (target < 0)
		return errno;
	int error = with_contents ? copy_contents(from, target) : 0;

	return close(target) && !error ? errno : error;
}

static int copy_link(const char *from, const char *to)
{
	char target[PATH_MAX] = "";

	return readlink(from, target, sizeof(target) - 1) < 0 || symlink(target, to) ? errno : 0;
}

/* Those that the temporary folder's file system can't hold are left out. */
static void copy_extended_attributes(const char *from, const char *to)
{
	static char names[XATTR_LIST_MAX], value[XATTR_SIZE_MAX];
	ssize_t length = llistxattr(from, names, sizeof(names));

	for (const char *name = names; name - names < length; name += strlen(name) + 1) {
		ssize_t size = lgetxattr(from, name, value, sizeof(value));

		if (size >= 0)
			lsetxattr(to, name, value, (size_t)size, 0);
	}
}

/* We own a copy of another user's file, so its owner gets the rights that we had. */
static mode_t mode_for_us(const char *path, mode_t mode)
{
	return (mode & ~(mode_t)S_IRWXU) | (eaccess(path, R_OK) ? 0 : S_IRUSR) |
	       (eaccess(path, W_OK) ? 0 : S_IWUSR) | (eaccess(path, X_OK) ? 0 : S_IXUSR);
}

int copy_attributes(const char *from, const struct stat *status, const char *to)
{
	const struct timespec times[] = { status->st_atim, status->st_mtim };
	bool same_owner =
		!lchown(to, status->st_uid, status->st_gid) || status->st_uid == geteuid();
	mode_t mode = status->st_mode & ALLPERMS;

	if (!S_ISLNK(status->st_mode)) {
		copy_extended_attributes(from, to);
		if (chmod(to, same_owner ? mode : mode_for_us(from, mode)))
			return errno;
	}
	return utimensat(AT_FDCWD, to, times, AT_SYMLINK_NOFOLLOW) ? errno : 0;
}

int copy_file(const char *from, const struct stat *status, const char *to, bool with_contents)
{
	int error = ENOTSUP;

	if (S_ISREG(status->st_mode))
		error = copy_regular_file(from, to, with_contents);
	else if (S_ISLNK(status->st_mode))
		error = copy_link(from, to);
	else if (S_ISDIR(status->st_mode))
		error = mkdir(to, S_IRWXU) ? errno : 0;
	else if (S_ISFIFO(status->st_mode))
		error = mkfifo(to, S_IRWXU) ? errno : 0;
	return error ? error : copy_attributes(from, status, to);
}
