/* Follows a path through the overlay, a name at a time, since the kernel would leave it by a link.
 */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "capture/isolate/overlay.h"

enum {
	MOST_LINKS = 40 /* that Linux follows */
};

struct walk {
	struct overlay *overlay;
	pid_t thread;
	char done[PATH_MAX]; /* as the program knows it; empty for the root */
	char text[2 * PATH_MAX];
	const char *rest; /* in `text` */
	unsigned links;
};

bool path_is_within(const char *path, const char *folder)
{
	size_t length = strlen(folder);

	return !strncmp(path, folder, length) && (!path[length] || path[length] == '/');
}

const char *overlay_public_path(const struct overlay *overlay, const char *path)
{
	if (!path_is_within(path, overlay->root))
		return path;
	path += strlen(overlay->root);
	return *path ? path : "/";
}

static const char *const self_links[] = { "/proc/self", "/proc/thread-self" };

static bool is_self_link(const char *path)
{
	return !strcmp(path, self_links[0]) || !strcmp(path, self_links[1]);
}

static const char *path_as(pid_t thread, const char *path, char buffer[PATH_MAX])
{
	for (size_t i = 0; i < COUNT_OF(self_links); i++) {
		if (path_is_within(path, self_links[i])) {
			snprintf(buffer, PATH_MAX, "/proc/%d%s", thread,
				 path + strlen(self_links[i]));
			return buffer;
		}
	}
	return path;
}

int read_link_as(pid_t thread, const char *path, char target[PATH_MAX])
{
	char buffer[PATH_MAX];
	ssize_t length = readlink(path_as(thread, path, buffer), target, PATH_MAX - 1);

	if (length < 0)
		return errno;
	target[length] = '\0';
	return 0;
}

static int look(const struct walk *walk, struct overlay_entry *entry)
{
	char buffer[PATH_MAX];
	int error;

	entry->is_outside = path_is_within(walk->done, "/proc") ||
			    path_is_within(walk->done, "/sys") ||
			    path_is_within(walk->done, walk->overlay->folder);
	*entry->original = '\0';
	if (snprintf(entry->own, PATH_MAX, "%s%s", entry->is_outside ? "" : walk->overlay->root,
		     walk->done) >= PATH_MAX)
		error = ENAMETOOLONG;
	else if (entry->is_outside)
		error = lstat(path_as(walk->thread, entry->own, buffer), &entry->status) ? errno
											 : 0;
	else
		error = overlay_look(walk->overlay, entry);
	entry->exists = !error;
	return error;
}

static void go_up(struct walk *walk)
{
	char *last = strrchr(walk->done, '/');

	if (last)
		*last = '\0';
}

static int go_on_with(struct walk *walk, const char *path)
{
	char text[sizeof(walk->text)];

	if (*path == '/')
		*walk->done = '\0';
	if (snprintf(text, sizeof(text), "%s%s", overlay_public_path(walk->overlay, path),
		     walk->rest) >= (int)sizeof(text))
		return ENAMETOOLONG;
	walk->rest = memcpy(walk->text, text, strlen(text) + 1);
	return 0;
}

/* A link in /proc leads to an open file, whatever its text says. It may have no name. */
static bool is_left_to_kernel(const struct walk *walk, const char *target, enum follow follow,
			      struct overlay_entry *entry)
{
	char buffer[PATH_MAX];
	struct stat opened;

	if (!path_is_within(entry->own, "/proc") || (*target != '/' && !strchr(target, ':')) ||
	    stat(path_as(walk->thread, entry->own, buffer), &opened) || S_ISDIR(opened.st_mode))
		return false;
	entry->status = opened;
	return follow != FOLLOW_TO_CHANGE || *target != '/' || !opened.st_nlink ||
	       path_is_within(target, walk->overlay->root);
}

/* Moves past the next name. False if it was no name to look at. */
static bool take_name(struct walk *walk, int *error)
{
	const char *name = walk->rest + strspn(walk->rest, "/");
	size_t length = strcspn(name, "/"), used = strlen(walk->done);

	walk->rest = name + length;
	if (length <= 2 && strspn(name, ".") == length) {
		if (length == 2)
			go_up(walk);
		return false;
	}
	if (used + 1 + length >= sizeof(walk->done)) {
		*error = ENAMETOOLONG;
		return false;
	}
	sprintf(walk->done + used, "/%.*s", (int)length, name);
	if (strcmp(walk->done, walk->overlay->root) != 0)
		return true;
	*walk->done = '\0';
	return false;
}

int overlay_find(struct overlay *overlay, pid_t thread, const char *path, enum follow follow,
		 struct overlay_entry *entry)
{
	struct walk walk = { overlay, thread, .rest = "" };
	char target[PATH_MAX];
	int error = go_on_with(&walk, path);

	while (!error && *walk.rest) {
		if (!take_name(&walk, &error))
			continue;
		bool is_last = !walk.rest[strspn(walk.rest, "/")];

		error = look(&walk, entry);
		if (error)
			return error == ENOENT && is_last ? 0 : error;
		bool is_link = S_ISLNK(entry->status.st_mode) && !is_self_link(walk.done);

		if (is_last && (!is_link || follow == FOLLOW_NOT))
			return 0;
		if (!is_link) {
			error = S_ISDIR(entry->status.st_mode) ? 0 : ENOTDIR;
			continue;
		}
		error = ++walk.links > MOST_LINKS ? ELOOP
						  : read_link_as(thread, entry->own, target);
		if (error)
			return error;
		if (is_left_to_kernel(&walk, target, follow, entry))
			return is_last ? 0 : ENOTDIR;
		go_up(&walk);
		error = go_on_with(&walk, target);
	}
	return error ? error : look(&walk, entry);
}
