/* Points the paths of a system call into the overlay, having made ready what the call needs there.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "capture/isolate/syscalls.h"

/* One path of a call. */
struct request {
	enum path_use use;
	int flags; /* of open() */
	bool follows;
	int folder; /* the descriptor that it starts from */
	char given[PATH_MAX];
	char absolute[2 * PATH_MAX];
	struct overlay_entry entry;
};

/* Beside 0 and an errno: the call is to succeed without being made. */
enum {
	PRETEND = -1
};

static void answer(const struct call *call, int error)
{
	tracee_answer(call->tracee, error == PRETEND ? 0 : -error);
}

static bool opens_to_write(const struct request *request)
{
	return request->use == USE_OPEN && !(request->flags & O_PATH) &&
	       request->flags & (O_ACCMODE | O_CREAT | O_TRUNC);
}

static bool changes_names(enum path_use use)
{
	return use == USE_MOVE || use == USE_CREATE || use == USE_REMOVE;
}

static bool changes_files(const struct request *request)
{
	return request->use == USE_CHANGE || request->use == USE_LINK ||
	       changes_names(request->use) || opens_to_write(request);
}

static bool ends_with_slash(const char *path)
{
	return !*basename(path);
}

static int read_folder(const struct call *call, int descriptor, char folder[PATH_MAX])
{
	char link[sizeof("/proc/self/fd/-2147483648")] = "/proc/self/cwd";

	if (descriptor != AT_FDCWD)
		snprintf(link, sizeof(link), "/proc/self/fd/%d", descriptor);
	int error = read_link_as(call->tracee->id, link, folder);

	if (error)
		return error == ENOENT ? EBADF : error;
	return *folder == '/' ? 0 : ENOTDIR;
}

static int find(const struct call *call, struct request *request)
{
	char folder[PATH_MAX] = "";
	bool is_relative = *request->given != '/';
	int error = is_relative ? read_folder(call, request->folder, folder) : 0;
	bool follows = !changes_names(request->use) &&
		       (request->follows || ends_with_slash(request->given));

	snprintf(request->absolute, sizeof(request->absolute), "%s%s%s",
		 overlay_public_path(call->overlay, folder), is_relative ? "/" : "",
		 request->given);
	return error ? error
		     : overlay_find(call->overlay, call->tracee->id, request->absolute,
				    !follows                 ? FOLLOW_NOT
				    : changes_files(request) ? FOLLOW_TO_CHANGE
							     : FOLLOW_TO_READ,
				    &request->entry);
}

/* If the program then fails, this is the likely cause. */
static void note_obstacle(const struct call *call, const struct request *request, int error)
{
	const char *path = overlay_public_path(call->overlay, request->entry.own);
	struct stat status;

	free(call->tracee->obstacle);
	call->tracee->obstacle = NULL;
	if (error == EEXIST && !lstat(path, &status))
		call->tracee->obstacle = xasprintf(
			"a rerun starts from the files that the first run left, and %s exists",
			path);
}

static int prepare_open(struct overlay *overlay, struct request *request)
{
	struct overlay_entry *entry = &request->entry;

	if (request->flags & O_CREAT && request->flags & O_EXCL)
		return EEXIST;
	if (!opens_to_write(request))
		return request->flags & O_PATH ? 0 : overlay_list(overlay, entry);
	if (!*entry->original || !S_ISREG(entry->status.st_mode))
		return 0;
	if (request->flags & (O_ACCMODE | O_TRUNC) && eaccess(entry->original, W_OK))
		return errno;
	return overlay_copy(overlay, entry, !(request->flags & O_TRUNC));
}

static int prepare(struct overlay *overlay, struct request *request)
{
	struct overlay_entry *entry = &request->entry;

	if (!entry->exists)
		return changes_files(request) ? 0 : ENOENT;
	switch (request->use) {
	case USE_OPEN:
		return prepare_open(overlay, request);
	case USE_CHANGE:
		/* A device or a socket has no copy to change. */
		if (*entry->original && !S_ISREG(entry->status.st_mode))
			return PRETEND;
		return overlay_copy(overlay, entry, true);
	case USE_LINK:
	case USE_MOVE:
		return overlay_copy(overlay, entry, true);
	case USE_CREATE:
		return EEXIST;
	case USE_REMOVE:
		return overlay_claim(overlay, entry);
	default:
		return 0;
	}
}

static int find_and_prepare(const struct call *call, struct request *request)
{
	int error = find(call, request);

	if (error)
		return error;
	error = prepare(call->overlay, request);
	if (changes_files(request))
		note_obstacle(call, request, error);
	return error;
}

/* A script learns its path, so that keeps its links where it can. */
static bool runs_as_named(const struct request *request)
{
	struct stat status;

	return request->use == USE_RUN && !request->entry.is_outside &&
	       strlen(request->absolute) < PATH_MAX && !stat(request->absolute, &status) &&
	       status.st_dev == request->entry.status.st_dev &&
	       status.st_ino == request->entry.status.st_ino;
}

static void pass_path(const struct call *call, int index, const struct request *request)
{
	const char *name = basename(request->given), *path = entry_path(&request->entry);
	/* These endings make the kernel insist on a folder, and refuse to remove it. */
	const char *ending = !*name ? "/" : !strcmp(name, ".") || !strcmp(name, "..") ? "/." : "";
	char text[sizeof(request->absolute) + sizeof("/.")];

	if (request->use == USE_REMOVE)
		path = request->entry.own;
	else if (runs_as_named(request))
		path = request->absolute;
	snprintf(text, sizeof(text), "%s%s", path, ending);
	if (strcmp(text, request->given) != 0)
		tracee_pass(call->tracee, index, text, strnlen(text, PATH_MAX) + 1);
}

/* True if a change through that descriptor must go to the request's entry instead. */
static bool find_opened(const struct call *call, int descriptor, struct request *request)
{
	snprintf(request->given, PATH_MAX, "/proc/self/fd/%d", descriptor);
	request->follows = true;
	int error = find_and_prepare(call, request);

	/* The rerun may have removed the user's file since it opened it. */
	if (error == ENOENT || (!error && !request->entry.exists && !request->entry.is_outside))
		error = request->use == USE_CHANGE ? PRETEND : ENOENT;
	if (error)
		answer(call, error);
	return !error && !request->entry.is_outside;
}

static int flags_of(const struct call *call)
{
	return call->syscall->flags ? (int)tracee_argument(call->tracee, call->syscall->flags) : 0;
}

static void describe(const struct call *call, const struct path_argument *path,
		     struct request *request)
{
	int flags = flags_of(call);

	request->use = path->use;
	request->flags = 0;
	request->folder =
		path->is_at ? (int)tracee_argument(call->tracee, path->index - 1) : AT_FDCWD;
	request->follows = call->syscall->keeps_link ? flags & AT_SYMLINK_FOLLOW
						     : !(flags & AT_SYMLINK_NOFOLLOW);
	if (path->use == USE_OPEN) {
		request->flags = (int)tracee_argument(call->tracee, path->index + 1);
		request->follows = !(request->flags & O_NOFOLLOW) &&
				   !(request->flags & O_CREAT && request->flags & O_EXCL);
	} else if (path->use == USE_WRITE) {
		request->use = USE_OPEN;
		request->flags = O_WRONLY | O_CREAT | O_TRUNC;
	} else if (path->use == USE_REMOVE && flags & RENAME_EXCHANGE) {
		request->use = USE_MOVE;
	}
}

/* False if the call has been answered, or the path is empty. */
static bool redirect_path(const struct call *call, const struct path_argument *path,
			  struct request *request)
{
	unsigned long address = tracee_argument(call->tracee, path->index);
	int error = address ? tracee_read_path(call->tracee, address, request->given) : 0;

	describe(call, path, request);
	if (!error && (!address || !*request->given)) {
		bool means_descriptor = !address || flags_of(call) & AT_EMPTY_PATH;

		if (means_descriptor && request->folder != AT_FDCWD &&
		    (path->use == USE_CHANGE || path->use == USE_LINK) &&
		    find_opened(call, request->folder, request))
			pass_path(call, path->index, request);
		return false;
	}
	if (!error)
		error = find_and_prepare(call, request);
	if (error)
		answer(call, error);
	else
		pass_path(call, path->index, request);
	return !error;
}

void redirect_paths(const struct call *call)
{
	const struct path_argument *paths = call->syscall->paths;
	struct request request;

	redirect_path(call, &paths[0], &request);
	if (paths[1].use && call->tracee->state != CALL_ANSWERED)
		redirect_path(call, &paths[1], &request);
}

void redirect_descriptor(const struct call *call)
{
	const struct syscall *syscall = call->syscall;
	struct tracee *tracee = call->tracee;
	struct request request = { .use = USE_CHANGE };

	if (!find_opened(call, (int)tracee_argument(tracee, 0), &request))
		return;
	tracee->new_number = seccomp_syscall_resolve_name(syscall->by_path);
	/* The path comes after the descriptor, which the kernel then ignores. */
	for (int i = 2; syscall->paths[0].is_at && i < CALL_ARGUMENTS; i++)
		tracee_set_argument(tracee, i,
				    i == syscall->flags ? 0 : tracee_argument(tracee, i - 1));
	pass_path(call, syscall->paths[0].index, &request);
}

/* A socket's path must be short, so a long one goes through a link to its folder. */
static int shorten(struct overlay *overlay, const char *path, struct sockaddr_un *address)
{
	const int room = sizeof(address->sun_path);
	const char *name = basename(path);

	if (snprintf(address->sun_path, room, "%s", path) < room)
		return 0;
	char *link = overlay_spare_path(overlay);
	char *folder = xasprintf("%.*s", (int)(name - path), path);
	int error = symlink(folder, link) ? errno : 0;

	if (snprintf(address->sun_path, room, "%s/%s", link, name) >= room)
		error = ENAMETOOLONG;
	free(folder);
	free(link);
	return error;
}

void redirect_socket(const struct call *call)
{
	struct request request = { call->syscall->paths[0].use, .follows = true,
				   .folder = AT_FDCWD };
	struct sockaddr_un address = { 0 };
	socklen_t size = (socklen_t)tracee_argument(call->tracee, 2);

	if (size > sizeof(address) ||
	    !tracee_read(call->tracee, tracee_argument(call->tracee, 1), &address, size) ||
	    address.sun_family != AF_UNIX || !*address.sun_path)
		return;
	memcpy(request.given, address.sun_path, sizeof(address.sun_path));
	int error = find_and_prepare(call, &request);

	if (!error && !strcmp(entry_path(&request.entry), request.given))
		return;
	if (!error)
		error = shorten(call->overlay, entry_path(&request.entry), &address);
	if (error) {
		answer(call, error == EEXIST ? EADDRINUSE : error);
		return;
	}
	tracee_set_argument(call->tracee, 2, sizeof(address));
	tracee_pass(call->tracee, 1, &address, sizeof(address));
}

static void answer_with_text(const struct call *call, int index, const char *text, size_t size)
{
	bool ok = tracee_write(call->tracee, tracee_argument(call->tracee, index), text, size);

	tracee_answer(call->tracee, ok ? (long)size : -EFAULT);
}

/* The links in /proc would show where the overlay is. */
void redirect_readlink(const struct call *call)
{
	const struct path_argument *path = call->syscall->paths;
	int room = (int)tracee_argument(call->tracee, path->index + 2);
	struct request request;
	char target[PATH_MAX];

	if (!redirect_path(call, path, &request) || !request.entry.is_outside || room <= 0 ||
	    read_link_as(call->tracee->id, request.entry.own, target))
		return;
	const char *shown = overlay_public_path(call->overlay, target);

	if (shown != target)
		answer_with_text(call, path->index + 1, shown, strnlen(shown, (size_t)room));
}

void redirect_getcwd(const struct call *call)
{
	char folder[PATH_MAX];

	/* The kernel says so if the folder has been removed. */
	if (read_folder(call, AT_FDCWD, folder) || (access(folder, F_OK) && errno == ENOENT))
		return;
	const char *shown = overlay_public_path(call->overlay, folder);

	if (strlen(shown) < tracee_argument(call->tracee, 1))
		answer_with_text(call, 0, shown, strlen(shown) + 1);
	else
		answer(call, ERANGE);
}
