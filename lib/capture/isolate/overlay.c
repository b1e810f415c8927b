/* Fills the mirrors of the user's folders. */
#include "capture/isolate/overlay.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <search.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
	MOST_STUB_LINKS = 30000 /* File systems limit the links to one file. */
};

/* It is found by its inode, so it stays right when the rerun renames the folder. */
struct mirror {
	ino_t inode;
	char *original;
	void *brought; /* names that it has had; one that it lacks now was removed by the rerun */
	bool is_complete;
};

static int compare_mirrors(const void *a, const void *b)
{
	return COMPARE(((const struct mirror *)a)->inode, ((const struct mirror *)b)->inode);
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(a, b);
}

static bool set_has(void *const *set, const char *name)
{
	return tfind(name, set, compare_names);
}

static void set_add(void **set, const char *name)
{
	if (!set_has(set, name) && !tsearch(xstrdup(name), set, compare_names))
		out_of_memory();
}

static void free_mirror(void *item)
{
	struct mirror *mirror = item;

	tdestroy(mirror->brought, free);
	free(mirror->original);
	free(mirror);
}

/* A mirror is complete before it is removed, so it does no harm if its inode is used again. */
static struct mirror *find_mirror(const struct overlay *overlay, ino_t inode)
{
	struct mirror **found =
		tfind(&(struct mirror){ .inode = inode }, &overlay->mirrors, compare_mirrors);

	return found ? *found : NULL;
}

static int add_mirror(struct overlay *overlay, const char *own, const char *original)
{
	struct stat status;

	if (lstat(own, &status))
		return errno;
	struct mirror *mirror = xcalloc(1, sizeof(*mirror));

	*mirror = (struct mirror){ status.st_ino, .original = xstrdup(original) };
	struct mirror **place = tsearch(mirror, &overlay->mirrors, compare_mirrors);

	if (!place)
		out_of_memory();
	if (*place != mirror)
		free_mirror(*place);
	*place = mirror;
	return 0;
}

struct overlay *overlay_new(const char *folder)
{
	char *resolved = realpath(folder, NULL);
	struct stat status;

	if (!resolved)
		return NULL;
	struct overlay *overlay = xcalloc(1, sizeof(*overlay));

	overlay->folder = resolved;
	overlay->root = xasprintf("%s/overlay", resolved);
	if (!stat("/", &status) && !copy_file("/", &status, overlay->root, false) &&
	    !add_mirror(overlay, overlay->root, ""))
		return overlay;
	overlay_free(overlay);
	return NULL;
}

void overlay_free(struct overlay *overlay)
{
	if (!overlay)
		return;
	tdestroy(overlay->mirrors, free_mirror);
	tdestroy(overlay->missed, free);
	overlay_restore_modes(overlay);
	ARRAY_FREE(overlay->stubs);
	free(overlay->replaced_pipe);
	free(overlay->root);
	free(overlay->folder);
	free(overlay);
}

char *overlay_spare_path(struct overlay *overlay)
{
	return xasprintf("%s/%u", overlay->folder, overlay->spare_paths++);
}

bool overlay_was_missed(const struct overlay *overlay, const char *path)
{
	return set_has(&overlay->missed, path);
}

static int fail(struct overlay *overlay, const char *original, int error)
{
	if (error && !*overlay->failure.text)
		diag_set(&overlay->failure, "%s: cannot make a rerun's own copy of it in %s: %s",
			 original, overlay->folder, strerror(error));
	return error;
}

/* A stub holds the name of a file that is still read where it is. Stubs are links to one file. */
static bool is_stub(const struct overlay *overlay, const struct stat *status)
{
	ARRAY_FOR_EACH(inode, overlay->stubs)
		if (*inode == status->st_ino && S_ISREG(status->st_mode))
			return true;
	return false;
}

static int add_stub(struct overlay *overlay, const char *own)
{
	char stub[PATH_MAX];
	struct stat status;

	snprintf(stub, sizeof(stub), "%s/stub-%u", overlay->folder,
		 overlay->stub_links / MOST_STUB_LINKS);
	if (overlay->stub_links++ % MOST_STUB_LINKS == 0) {
		if (mknod(stub, S_IFREG | S_IRUSR, 0) || stat(stub, &status))
			return errno;
		ARRAY_PUSH(overlay->stubs, status.st_ino);
	}
	return link(stub, own) ? errno : 0;
}

/* A mirror that names are being added to. The rerun sees no change in its mode or times. */
struct parent {
	char path[PATH_MAX];
	struct stat status;
	struct mirror *mirror;
};

static struct mirror *find_parent(const struct overlay *overlay, const char *own,
				  struct parent *parent)
{
	snprintf(parent->path, sizeof(parent->path), "%.*s", (int)(strrchr(own, '/') - own), own);
	parent->mirror = lstat(parent->path, &parent->status)
				 ? NULL
				 : find_mirror(overlay, parent->status.st_ino);
	return parent->mirror;
}

static void begin_adding(const struct parent *parent)
{
	if (~parent->status.st_mode & S_IRWXU)
		chmod(parent->path, S_IRWXU);
}

static void end_adding(const struct parent *parent)
{
	const struct timespec times[] = { parent->status.st_atim, parent->status.st_mtim };

	if (~parent->status.st_mode & S_IRWXU)
		chmod(parent->path, parent->status.st_mode & ALLPERMS);
	utimensat(AT_FDCWD, parent->path, times, 0);
}

/* A file with several names has one copy, which its other names find here. */
static bool find_shared_copy(const struct overlay *overlay, const struct stat *status,
			     char path[PATH_MAX])
{
	if (!S_ISREG(status->st_mode) || status->st_nlink < 2)
		return false;
	snprintf(path, PATH_MAX, "%s/linked-%jx-%jx", overlay->folder, (uintmax_t)status->st_dev,
		 (uintmax_t)status->st_ino);
	return true;
}

static int add_copy(struct overlay *overlay, const struct overlay_entry *entry, bool with_contents)
{
	char shared[PATH_MAX];
	bool is_shared = find_shared_copy(overlay, &entry->status, shared);

	if (is_shared && !link(shared, entry->own))
		return 0;
	int error = copy_file(entry->original, &entry->status, entry->own, with_contents);

	if (!error && is_shared && link(entry->own, shared))
		return errno;
	if (!error && S_ISDIR(entry->status.st_mode))
		return add_mirror(overlay, entry->own, entry->original);
	return error;
}

enum form {
	AS_STUB,
	AS_EMPTY_COPY,
	AS_COPY
};

static int bring(struct overlay *overlay, const struct overlay_entry *entry, enum form form)
{
	const char *name = basename(entry->own);
	struct parent parent;

	if (!find_parent(overlay, entry->own, &parent))
		return ENOENT;
	begin_adding(&parent);
	/* It may have a stub already. */
	unlink(entry->own);
	int error = form == AS_STUB ? add_stub(overlay, entry->own)
				    : add_copy(overlay, entry, form == AS_COPY);

	end_adding(&parent);
	set_add(&parent.mirror->brought, name);
	return fail(overlay, entry->original, error);
}

int overlay_copy(struct overlay *overlay, struct overlay_entry *entry, bool with_contents)
{
	if (!*entry->original)
		return 0;
	int error = bring(overlay, entry, with_contents ? AS_COPY : AS_EMPTY_COPY);

	*entry->original = '\0';
	return error || !lstat(entry->own, &entry->status) ? error : errno;
}

int overlay_claim(struct overlay *overlay, const struct overlay_entry *entry)
{
	/* The kernel must see whether a folder is empty. */
	return *entry->original ? bring(overlay, entry, AS_STUB) : overlay_list(overlay, entry);
}

/* Paths lead through folders and links, and what goes into a named pipe must reach no one else. */
static bool is_always_copied(const struct overlay *overlay, const struct stat *status)
{
	char shared[PATH_MAX];

	return S_ISDIR(status->st_mode) || S_ISLNK(status->st_mode) || S_ISFIFO(status->st_mode) ||
	       (find_shared_copy(overlay, status, shared) && !access(shared, F_OK));
}

static int look_at_original(const struct mirror *mirror, struct overlay_entry *entry)
{
	if (snprintf(entry->original, PATH_MAX, "%s/%s", mirror->original, basename(entry->own)) >=
	    PATH_MAX)
		return ENAMETOOLONG;
	return lstat(entry->original, &entry->status) ? errno : 0;
}

static int look(struct overlay *overlay, struct overlay_entry *entry)
{
	struct parent parent;
	bool has_name = !lstat(entry->own, &entry->status);

	*entry->original = '\0';
	if (has_name ? !is_stub(overlay, &entry->status) : errno != ENOENT)
		return has_name ? 0 : errno;
	const struct mirror *mirror = find_parent(overlay, entry->own, &parent);

	if (!mirror ||
	    (!has_name && (mirror->is_complete || set_has(&mirror->brought, basename(entry->own)))))
		return ENOENT;
	int error = look_at_original(mirror, entry);

	if (error) {
		/* Someone else has removed the file since the folder was listed. */
		if (has_name)
			unlink(entry->own);
		*entry->original = '\0';
		return error;
	}
	if (S_ISFIFO(entry->status.st_mode)) {
		free(overlay->replaced_pipe);
		overlay->replaced_pipe = xstrdup(entry->original);
	}
	return is_always_copied(overlay, &entry->status) ? overlay_copy(overlay, entry, true) : 0;
}

int overlay_look(struct overlay *overlay, struct overlay_entry *entry)
{
	int error = look(overlay, entry);

	if (error == ENOENT)
		set_add(&overlay->missed, overlay_public_path(overlay, entry->own));
	return error;
}

static int add_listed(struct overlay *overlay, const struct parent *parent,
		      const struct dirent *listed)
{
	struct overlay_entry entry;

	if (!strcmp(listed->d_name, ".") || !strcmp(listed->d_name, "..") ||
	    set_has(&parent->mirror->brought, listed->d_name))
		return 0;
	if (snprintf(entry.own, PATH_MAX, "%s/%s", parent->path, listed->d_name) >= PATH_MAX)
		return ENAMETOOLONG;
	/* A listing gives each name's type, and a stub is a regular file. */
	bool is_copied = listed->d_type != DT_REG && !look_at_original(parent->mirror, &entry) &&
			 is_always_copied(overlay, &entry.status);
	int error = is_copied ? add_copy(overlay, &entry, true) : add_stub(overlay, entry.own);

	/* The rerun may have made the name before someone else did. */
	return error == EEXIST ? 0 : error;
}

int overlay_list(struct overlay *overlay, const struct overlay_entry *entry)
{
	struct parent parent = { .status = entry->status };
	int error = 0;

	if (entry->exists && !entry->is_outside && S_ISDIR(entry->status.st_mode))
		parent.mirror = find_mirror(overlay, entry->status.st_ino);
	if (!parent.mirror || parent.mirror->is_complete)
		return 0;
	const char *original = *parent.mirror->original ? parent.mirror->original : "/";
	DIR *listing = opendir(original);

	if (!listing)
		return errno;
	memcpy(parent.path, entry->own, sizeof(parent.path));
	begin_adding(&parent);
	for (const struct dirent *listed; !error && (listed = readdir(listing));)
		error = add_listed(overlay, &parent, listed);
	end_adding(&parent);
	closedir(listing);
	parent.mirror->is_complete = true;
	return fail(overlay, original, error);
}
