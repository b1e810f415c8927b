#include "replay/tensor/folder.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/file.h"

struct scan {
	const struct tensor_folder *folder;
	const struct recording *recording;
	struct diag *diag;
	char *prefix; /* the folder's path, ending in a slash */
	/* One of each per port. */
	char **stems;
	char **paths, **unreadable_paths;
	text_array strangers;
	struct diag first_stranger;
};

/* The recording chose the name, so it must not lead out of the folder, or to no file at all. */
static bool is_plain_path(const char *name)
{
	char *framed = xasprintf("/%s/", name);
	bool is_plain = !strstr(framed, "//") && !strstr(framed, "/./") && !strstr(framed, "/../");

	free(framed);
	return is_plain;
}

static char *flatten(const char *name)
{
	char *flat = xstrdup(name);

	for (char *slash = flat; (slash = strchr(slash, '/'));)
		*slash = '_';
	return flat;
}

char *tensor_folder_stem(const struct port *port)
{
	return is_plain_path(port->name) ? xstrdup(port->name) : flatten(port->name);
}

static bool equal_when_flat(const char *name, const char *stem)
{
	for (; *name && (*name == *stem || (*name == '/' && *stem == '_')); name++)
		stem++;
	return !*name && !*stem;
}

/* Gives the count of those that fit. A slash may be spelled '_', unless that is a port's name. */
static size_t find_port(const struct scan *scan, const char *stem, const struct port **found)
{
	size_t count = 0;

	*found = recording_find_port(scan->recording, stem);
	if (*found)
		return 1;
	ARRAY_FOR_EACH(port, scan->recording->ports) {
		if (equal_when_flat(port->name, stem) ||
		    !strcmp(port->name + strspn(port->name, "/"), stem)) {
			*found = port;
			count++;
		}
	}
	return count;
}

static const struct port *find_namesake(const struct scan *scan, const char *name)
{
	ARRAY_FOR_EACH(port, scan->recording->ports)
		if (!strcasecmp(port->name, name))
			return port;
	return NULL;
}

static bool fail_for_stranger(const struct scan *scan, const char *what, const char *name)
{
	const struct port *namesake = find_namesake(scan, name);

	if (namesake)
		return diag_fail(scan->diag,
				 "there is no port '%s', but there is '%s'; rename the %s", name,
				 namesake->name, what);
	return diag_fail(scan->diag,
			 "there is no port '%s'; name the %s after one that grdump --ports lists, "
			 "or take it out",
			 name, what);
}

static bool give(struct scan *scan, const struct port *port, struct tensor_file *file)
{
	char **path = &scan->paths[port - scan->recording->ports.items];

	if (*path)
		return diag_fail_in(scan->diag, *path, 0,
				    "%s is there too, for port '%s'; remove one", file->path,
				    port->name);
	*path = xstrdup(file->path);
	return scan->folder->take(scan->folder->context, port, file, scan->diag);
}

static bool give_arrays(struct scan *scan, struct tensor_file *file)
{
	ARRAY_FOR_EACH(name, file->arrays) {
		const struct port *port = recording_find_port(scan->recording, *name);

		if (!port)
			return fail_for_stranger(scan, "array", *name) ||
			       diag_in_file(scan->diag, file->path);
		if (!give(scan, port, file))
			return false;
	}
	return true;
}

static bool is_spoken_for(const struct scan *scan, const char *path, const struct port *port)
{
	const struct tensor_folder *folder = scan->folder;

	return folder->is_spoken_for && folder->is_spoken_for(folder->context, path, port);
}

static bool visit_tensor(struct scan *scan, struct tensor_file *file, const char *stem)
{
	const struct port *port;
	size_t count = find_port(scan, stem, &port);

	/* A hidden file is some program's own, such as the ._ files of macOS. */
	if ((!count && *basename(file->path) == '.') || is_spoken_for(scan, file->path, port))
		return true;
	if (count > 1)
		return diag_fail_in(scan->diag, file->path, 0,
				    "this name fits %zu ports; put them in an .npz file", count);
	if (tensor_kind_of_name(file->path) == TENSOR_NPZ && !tensor_file_list(file, scan->diag))
		return false;
	if (file->arrays.count > count)
		return give_arrays(scan, file);
	if (count)
		return give(scan, port, file);
	fail_for_stranger(scan, "file", stem);
	diag_set_file(scan->diag, file->path, 0);
	if (!scan->strangers.count)
		scan->first_stranger = *scan->diag;
	ARRAY_PUSH(scan->strangers, xstrdup(file->path));
	return scan->folder->allows_extra_files && !find_namesake(scan, stem);
}

/* Notes the likes of weights.pt, weights.npy.gz and plain weights. */
static void visit_other(struct scan *scan, const char *path, const char *name)
{
	for (size_t i = 0; i < scan->recording->ports.count; i++) {
		size_t length = strlen(scan->stems[i]);

		if (!strncasecmp(name, scan->stems[i], length) &&
		    (!name[length] || name[length] == '.') && !scan->unreadable_paths[i] &&
		    !is_spoken_for(scan, path, NULL))
			scan->unreadable_paths[i] = xstrdup(path);
	}
}

/* No other folders are entered, so the depth is bounded even among links. */
static bool may_hold_port(const struct scan *scan, const char *subfolder)
{
	ARRAY_FOR_EACH(port, scan->recording->ports)
		if (!strncasecmp(port->name + strspn(port->name, "/"), subfolder,
				 strlen(subfolder)))
			return true;
	return false;
}

/* The name is from the top of the folder. A subfolder that is to be read joins `pending`. */
static bool visit(struct scan *scan, const char *name, text_array *pending)
{
	char *path = xasprintf("%s%s", scan->prefix, name);
	struct stat status;
	bool ok = true;

	if (!stat(path, &status) && S_ISDIR(status.st_mode)) {
		char *subfolder = xasprintf("%s/", name);

		if (may_hold_port(scan, subfolder))
			ARRAY_PUSH(*pending, subfolder);
		else
			free(subfolder);
	} else if (tensor_kind_of_name(name)) {
		char *stem = xasprintf("%.*s", (int)(strrchr(name, '.') - name), name);
		struct tensor_file file = { .path = path, .listener = scan->folder->listener };

		ok = visit_tensor(scan, &file, stem);
		tensor_file_free(&file);
		free(stem);
	} else {
		visit_other(scan, path, name);
	}
	free(path);
	return ok;
}

static int is_child(const struct dirent *entry)
{
	return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

static bool visit_all(struct scan *scan, const char *subfolder, text_array *pending)
{
	char *path = xasprintf("%s%s", scan->prefix, subfolder);
	struct dirent **entries = NULL;
	int count = scandir(path, &entries, is_child, versionsort);
	bool ok =
		count >= 0 || diag_fail_in(scan->diag, path, 0, "cannot list: %s", strerror(errno));

	for (int i = 0; i < count; i++) {
		char *name = xasprintf("%s%s", subfolder, entries[i]->d_name);

		ok = ok && visit(scan, name, pending);
		free(name);
		free(entries[i]);
	}
	free(entries);
	free(path);
	return ok;
}

static bool check_unreadable(const struct scan *scan)
{
	const struct tensor_folder *folder = scan->folder;

	for (size_t i = 0; i < scan->recording->ports.count; i++) {
		const struct port *port = &scan->recording->ports.items[i];

		if (scan->unreadable_paths[i] && !scan->paths[i] &&
		    folder->wants(folder->context, port))
			return diag_fail_in(scan->diag, scan->unreadable_paths[i], 0,
					    "it is named after port '%s', but is not a .bin, .npy "
					    "or .npz file or an image; convert it, or take it out",
					    port->name);
	}
	return true;
}

static bool check_strangers(const struct scan *scan)
{
	const struct tensor_folder *folder = scan->folder;

	for (size_t i = 0; scan->strangers.count && i < scan->recording->ports.count; i++)
		if (!scan->paths[i] &&
		    folder->wants(folder->context, &scan->recording->ports.items[i])) {
			*scan->diag = scan->first_stranger;
			return false;
		}
	ARRAY_FOR_EACH(path, scan->strangers)
		diag_notify(folder->listener, DIAG_NOTE, *path,
			    "not an input, since every port has its own file");
	return true;
}

static void free_texts(char **texts, size_t count)
{
	texts_free(&(text_array){ texts, count, count });
}

bool tensor_folder_read(const struct tensor_folder *folder, struct diag *diag)
{
	if (!folder_check(folder->path, diag))
		return false;
	size_t count = folder->recording->ports.count;
	struct scan scan = { .folder = folder,
			     .recording = folder->recording,
			     .diag = diag,
			     .prefix = xasprintf("%s%s", folder->path,
						 text_ends_with(folder->path, "/") ? "" : "/"),
			     .stems = xcalloc(count, sizeof(char *)),
			     .paths = xcalloc(count, sizeof(char *)),
			     .unreadable_paths = xcalloc(count, sizeof(char *)) };
	text_array pending = { 0 };
	bool ok = true;

	for (size_t i = 0; i < count; i++)
		scan.stems[i] = tensor_folder_stem(&folder->recording->ports.items[i]);
	ARRAY_PUSH(pending, xstrdup(""));
	for (size_t i = 0; ok && i < pending.count; i++)
		ok = visit_all(&scan, pending.items[i], &pending);
	ok = ok && check_unreadable(&scan) && check_strangers(&scan);
	texts_free(&scan.strangers);
	texts_free(&pending);
	free_texts(scan.stems, count);
	free_texts(scan.paths, count);
	free_texts(scan.unreadable_paths, count);
	free(scan.prefix);
	return ok;
}
