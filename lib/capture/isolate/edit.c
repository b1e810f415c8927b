/* Our own changes to what a rerun will see. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "capture/isolate/overlay.h"

static bool find(struct overlay *overlay, const char *path, enum follow follow,
		 struct overlay_entry *entry)
{
	char *folder = *path == '/' ? xstrdup("") : getcwd(NULL, 0);

	if (!folder)
		return false;
	char *absolute = xasprintf("%s/%s", folder, path);
	int error = overlay_find(overlay, getpid(), absolute, follow, entry);

	free(absolute);
	free(folder);
	return !error && !entry->is_outside;
}

/* An input may well be read-only, or in a folder that is. Takes `path`. */
static void unlock(struct overlay *overlay, char *path, mode_t needed)
{
	struct stat status;

	if (!stat(path, &status) && ~status.st_mode & needed && !chmod(path, S_IRWXU))
		ARRAY_PUSH(overlay->unlocked, (struct unlocked){ path, status.st_mode & ALLPERMS });
	else
		free(path);
}

void overlay_restore_modes(struct overlay *overlay)
{
	ARRAY_FOR_EACH(file, overlay->unlocked) {
		chmod(file->path, file->mode);
		free(file->path);
	}
	ARRAY_FREE(overlay->unlocked);
}

char *overlay_file_path(struct overlay *overlay, const char *path)
{
	struct overlay_entry entry;

	if (!find(overlay, path, FOLLOW_TO_CHANGE, &entry) ||
	    (entry.exists && !S_ISREG(entry.status.st_mode)) || overlay_copy(overlay, &entry, true))
		return NULL;
	unlock(overlay, xstrdup(entry.own), S_IRUSR | S_IWUSR);
	unlock(overlay, xasprintf("%.*s", (int)(basename(entry.own) - entry.own), entry.own),
	       S_IRWXU);
	return xstrdup(entry.own);
}

void overlay_make(struct overlay *overlay, const char *path, mode_t mode)
{
	struct overlay_entry entry;

	if (!find(overlay, path, FOLLOW_NOT, &entry) || entry.exists)
		return;
	if (S_ISDIR(mode))
		mkdir(entry.own, mode & ALLPERMS);
	else
		mknod(entry.own, mode, 0);
}

void overlay_make_parents(struct overlay *overlay, const char *path)
{
	char *folder = xstrdup(path);

	for (char *end = folder; *end && (end = strchr(end + 1, '/'));) {
		*end = '\0';
		overlay_make(overlay, folder, S_IFDIR | ACCESSPERMS);
		*end = '/';
	}
	free(folder);
}

/* It is moved out of the overlay, since a mirror must be complete before it is removed. */
void overlay_hide(struct overlay *overlay, const char *path, enum follow follow)
{
	struct overlay_entry entry;

	if (!find(overlay, path, follow, &entry) || !entry.exists ||
	    (*entry.original && overlay_claim(overlay, &entry)))
		return;
	char *hidden = overlay_spare_path(overlay);

	rename(entry.own, hidden);
	free(hidden);
}

void overlay_move(struct overlay *overlay, const char *from, const char *to)
{
	struct overlay_entry source, target;

	if (find(overlay, to, FOLLOW_NOT, &target) && !target.exists &&
	    find(overlay, from, FOLLOW_NOT, &source) && source.exists &&
	    !overlay_copy(overlay, &source, true))
		rename(source.own, target.own);
}
