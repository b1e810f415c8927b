/*
 * A rerun's own version of the file system, in a private folder.
 *
 * Each of the user's folders that the rerun reaches gets a mirror there, which is filled as names
 * are used. A file is read where it is, and copied before it changes. The kernel then carries out
 * every change on the mirrors, so its rules for links, renames and listings hold by themselves.
 */
#ifndef CAPTURE_ISOLATE_OVERLAY_H
#define CAPTURE_ISOLATE_OVERLAY_H

#include <limits.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/diag.h"

struct unlocked {
	char *path;
	mode_t mode; /* that it had */
};

struct overlay {
	char *folder; /* the run's, with no link in its path */
	char *root;   /* the mirror of "/" */
	void *mirrors;
	ARRAY(ino_t) stubs;
	ARRAY(struct unlocked) unlocked;
	unsigned stub_links, spare_paths;
	void *missed; /* the paths at which a look found nothing */
	/* Why the rerun can't go on, once this is not empty. */
	struct diag failure;
	/* The last of the user's named pipes for which the rerun was given its own, or NULL. */
	char *replaced_pipe;
};

/* What a path leads to. */
struct overlay_entry {
	char own[PATH_MAX]; /* its place in the overlay, or in /proc, /sys or the run's folder */
	char original[PATH_MAX]; /* the user's file, if the overlay has no copy; else empty */
	bool exists;
	bool is_outside; /* of the overlay, and not the user's either */
	struct stat status;
};

static inline const char *entry_path(const struct overlay_entry *entry)
{
	return *entry->original ? entry->original : entry->own;
}

/* overlay.c. Those that return an int give 0 or an errno. */
struct overlay *overlay_new(const char *folder);
void overlay_free(struct overlay *overlay);
/* Fills in the entry whose `own` is set. Its folder must be in the overlay already. */
int overlay_look(struct overlay *overlay, struct overlay_entry *entry);
/* Makes `own` a copy that can be changed. */
int overlay_copy(struct overlay *overlay, struct overlay_entry *entry, bool with_contents);
/* Makes `own` a name that can be removed or replaced. */
int overlay_claim(struct overlay *overlay, const struct overlay_entry *entry);
/* Gives a folder all of its names. */
int overlay_list(struct overlay *overlay, const struct overlay_entry *entry);

/* A new name in the run's folder, outside the overlay. The caller frees it. */
char *overlay_spare_path(struct overlay *overlay);
bool overlay_was_missed(const struct overlay *overlay, const char *path);

/* copy.c. Both give 0 or an errno. A folder's copy is empty. */
int copy_file(const char *from, const struct stat *status, const char *to, bool with_contents);
int copy_attributes(const char *from, const struct stat *status, const char *to);

/* What to do with a symbolic link at the end of a path. */
enum follow {
	FOLLOW_NOT,
	FOLLOW_TO_READ,
	FOLLOW_TO_CHANGE
};

/* walk.c. Follows an absolute path as that thread would. Only its last name need not exist. */
int overlay_find(struct overlay *overlay, pid_t thread, const char *path, enum follow follow,
		 struct overlay_entry *entry);
/* Reads a link in /proc, taking /proc/self to be that thread. */
int read_link_as(pid_t thread, const char *path, char target[PATH_MAX]);
/* The path that the program knows a place in the overlay by. Any other path is returned as it is.
 */
const char *overlay_public_path(const struct overlay *overlay, const char *path);
bool path_is_within(const char *path, const char *folder);

/* edit.c. Those that return nothing do what they can, and replace nothing. */
/*
 * Where the overlay has its own copy of a regular file, or would; else NULL. The caller frees it.
 * We may read, write and replace it until overlay_restore_modes().
 */
char *overlay_file_path(struct overlay *overlay, const char *path);
void overlay_restore_modes(struct overlay *overlay);
void overlay_make(struct overlay *overlay, const char *path, mode_t mode);
void overlay_make_parents(struct overlay *overlay, const char *path);
void overlay_hide(struct overlay *overlay, const char *path, enum follow follow);
void overlay_move(struct overlay *overlay, const char *from, const char *to);

#endif
