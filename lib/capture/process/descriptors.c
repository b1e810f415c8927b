/* The descriptors above standard error that the program inherits, as from `3>log`. */
#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "capture/process/run.h"

struct inherited {
	int descriptor, flags;
	off_t offset;
	char *path;
};

static ARRAY(struct inherited) inherited;

/* A rerun must not take what is in a pipe, or be heard on a pipe or a terminal. */
static char *path_for_rerun(int descriptor, int flags, const struct stat *status)
{
	char *link = xasprintf("/proc/self/fd/%d", descriptor), *path = NULL;
	bool is_file = S_ISREG(status->st_mode) || S_ISDIR(status->st_mode);

	if (is_file && !status->st_nlink && (flags & O_ACCMODE) == O_RDONLY)
		return link;
	if (is_file)
		path = realpath(link, NULL);
	free(link);
	return path ? path : xstrdup("/dev/null");
}

static void note(int descriptor)
{
	struct stat status;

	if (descriptor <= STDERR_FILENO || fcntl(descriptor, F_GETFD) ||
	    fstat(descriptor, &status) || (S_ISCHR(status.st_mode) && !isatty(descriptor)))
		return;
	int flags = fcntl(descriptor, F_GETFL) & (O_ACCMODE | O_APPEND);

	ARRAY_PUSH(inherited, (struct inherited){ descriptor, flags, lseek(descriptor, 0, SEEK_CUR),
						  path_for_rerun(descriptor, flags, &status) });
}

void descriptors_note(void)
{
	static bool are_noted;
	DIR *listing = are_noted ? NULL : opendir("/proc/self/fd");

	are_noted = true;
	if (!listing)
		return;
	for (const struct dirent *listed; (listed = readdir(listing));)
		note((int)strtol(listed->d_name, NULL, 10));
	closedir(listing);
}

void descriptors_open_again(void)
{
	ARRAY_FOR_EACH(file, inherited) {
		int opened = open(file->path, file->flags);

		close(file->descriptor);
		if (opened < 0)
			continue;
		lseek(opened, file->offset, SEEK_SET);
		dup2(opened, file->descriptor);
		close(opened);
	}
}
