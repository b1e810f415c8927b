#include "capture/process/survey.h"

#include <dirent.h>
#include <fcntl.h>
#include <string.h>

/* The working folder may be someone's home, or hold a whole data set. */
enum {
	MOST_NAMES = 4000,
	MOST_NAMES_IN_FOLDER = 1000
};

static void add(survey *names, char *path)
{
	struct surveyed name = { .path = path };

	if (statx(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW | AT_NO_AUTOMOUNT,
		  STATX_BASIC_STATS | STATX_BTIME, &name.status))
		free(path);
	else
		ARRAY_PUSH(*names, name);
}

static bool is_among_first(const survey *names, size_t count, const char *path)
{
	for (size_t i = 0; i < count; i++)
		if (!strcmp(names->items[i].path, path))
			return true;
	return false;
}

/* The survey starts with `roots` folders. False if some names are left out. */
static bool add_contents(survey *names, size_t roots, const char *folder)
{
	DIR *listing = opendir(folder);
	const struct dirent *listed = NULL;

	if (!listing)
		return false;
	for (size_t i = 0; i < MOST_NAMES_IN_FOLDER && (listed = readdir(listing)); i++) {
		char *path = xasprintf("%s/%s", folder[1] ? folder : "", listed->d_name);

		if (!strcmp(listed->d_name, ".") || !strcmp(listed->d_name, "..") ||
		    is_among_first(names, roots, path))
			free(path);
		else
			add(names, path);
	}
	closedir(listing);
	return !listed;
}

static int compare_paths(const void *a, const void *b)
{
	return strcmp(((const struct surveyed *)a)->path, ((const struct surveyed *)b)->path);
}

survey survey_take(const path_array *folders)
{
	survey names = { 0 };

	ARRAY_FOR_EACH(folder, *folders)
		if (!is_among_first(&names, names.count, *folder))
			add(&names, xstrdup(*folder));
	size_t roots = names.count;

	for (size_t i = 0; i < names.count && names.count < MOST_NAMES; i++) {
		const struct statx *status = &names.items[i].status;
		bool is_listed = S_ISDIR(status->stx_mode) &&
				 (i < roots || !(status->stx_attributes &
						 (STATX_ATTR_MOUNT_ROOT | STATX_ATTR_AUTOMOUNT))) &&
				 add_contents(&names, roots, names.items[i].path);

		names.items[i].is_listed = is_listed;
	}
	ARRAY_SORT(names, compare_paths);
	return names;
}

void survey_free(survey *names)
{
	ARRAY_FOR_EACH(name, *names)
		free(name->path);
	ARRAY_FREE(*names);
}

static const struct surveyed *find(const survey *names, const char *path)
{
	return names->count ? bsearch(&(struct surveyed){ .path = (char *)path }, names->items,
				      names->count, sizeof(*names->items), compare_paths)
			    : NULL;
}

bool survey_lacks(const survey *names, const char *path)
{
	int length = (int)(strrchr(path, '/') - path);
	char *folder_path = xasprintf("%.*s", length ? length : 1, path);
	const struct surveyed *folder = find(names, folder_path);

	free(folder_path);
	return folder && folder->is_listed && !find(names, path);
}

static bool is_same_time(struct statx_timestamp a, struct statx_timestamp b)
{
	return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

/* The times only tell an inode from a later one of the same number, so no clock need be right. */
static bool is_same_file(const struct statx *a, const struct statx *b)
{
	return a->stx_ino == b->stx_ino && a->stx_dev_major == b->stx_dev_major &&
	       a->stx_dev_minor == b->stx_dev_minor && a->stx_mode == b->stx_mode &&
	       is_same_time(a->stx_btime, b->stx_btime) &&
	       (S_ISDIR(a->stx_mode) ||
		(a->stx_size == b->stx_size && is_same_time(a->stx_mtime, b->stx_mtime)));
}

const char *survey_find_moved(const survey *names, const survey *earlier,
			      const struct surveyed *file)
{
	ARRAY_FOR_EACH(name, *names)
		if (is_same_file(&name->status, &file->status) && !find(earlier, name->path))
			return name->path;
	return NULL;
}
