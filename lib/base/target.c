#include "base/target.h"

#include <limits.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/number.h"

static int folder_length(const char *path)
{
	return (int)(basename(path) - path);
}

static char *resolve_folder(const char *path)
{
	char *folder = xasprintf("%.*s.", folder_length(path), path);
	char *real = realpath(folder, NULL);
	char *full = real ? xasprintf("%s/%s", real, basename(path)) : xstrdup(path);

	free(real);
	free(folder);
	return full;
}

static int descriptor_at(const char *full)
{
	char *descriptors = resolve_folder("/dev/fd/");
	size_t length = strlen(descriptors);
	uint64_t number;
	bool found = !strncmp(full, descriptors, length) && number_parse(full + length, &number) &&
		     number <= INT_MAX;

	free(descriptors);
	return found ? (int)number : -1;
}

/* A descriptor's link is not followed, since it gives only a name that the file once had. */
char *target_path(const char *path)
{
	char *full = resolve_folder(path), link[PATH_MAX];

	for (int hops = 0; hops < MAXSYMLINKS && descriptor_at(full) < 0; hops++) {
		ssize_t length = readlink(full, link, sizeof(link));

		if (length <= 0)
			break;
		char *next = xasprintf("%.*s%.*s", *link == '/' ? 0 : folder_length(full), full,
				       (int)length, link);

		free(full);
		full = resolve_folder(next);
		free(next);
	}
	return full;
}

int target_descriptor(const char *path)
{
	char *full = target_path(path);
	int descriptor = descriptor_at(full);

	free(full);
	return descriptor;
}

bool target_is_shared(const struct stat *a, const struct stat *b)
{
	return !S_ISCHR(a->st_mode) && !S_ISDIR(a->st_mode) && a->st_dev == b->st_dev &&
	       a->st_ino == b->st_ino;
}

bool target_is_descriptor(const struct stat *file, int descriptor)
{
	struct stat status;

	return !fstat(descriptor, &status) && target_is_shared(&status, file);
}

bool path_leads_to(const char *path, int descriptor)
{
	struct stat status;

	return !stat(path, &status) && target_is_descriptor(&status, descriptor);
}

bool path_is_standard(const char *path)
{
	return path && !strcmp(path, "-");
}

bool path_is_standard_output(const char *path)
{
	return path_is_standard(path) || (path && path_leads_to(path, STDOUT_FILENO));
}

bool file_is_same(const char *a, const char *b)
{
	struct stat first, second;

	return !stat(a, &first) && !stat(b, &second) && S_ISREG(first.st_mode) &&
	       target_is_shared(&first, &second);
}

bool output_is_same(const char *a, const char *b)
{
	struct stat first, second;

	if (!stat(a, &first) && !stat(b, &second))
		return target_is_shared(&first, &second);
	char *one = target_path(a), *other = target_path(b);
	bool same = !strcmp(one, other);

	free(one);
	free(other);
	return same;
}
