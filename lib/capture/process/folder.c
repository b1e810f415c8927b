#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/file.h"
#include "capture/isolate/overlay.h"
#include "capture/process/run.h"
#include "capture/wire/wire.h"

#define NAME_PATTERN "/grrec-XXXXXX"

enum {
	ENTRIES_AT_ONCE = 4
};

static const int fatal_signals[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE };
static struct sigaction old_actions[COUNT_OF(fatal_signals)];
static const char *volatile open_path;
static volatile pid_t signal_target;

/* Only system calls, since a signal handler uses it. It follows no link. */
static void remove_tree(int at, const char *name)
{
	_Alignas(struct dirent64) char entries[ENTRIES_AT_ONCE * sizeof(struct dirent64)];
	ssize_t size;

	if (!unlinkat(at, name, 0) || errno != EISDIR || !unlinkat(at, name, AT_REMOVEDIR))
		return;
	fchmodat(at, name, S_IRWXU, 0);
	int folder = openat(at, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);

	while (folder >= 0 && (size = getdents64(folder, entries, sizeof(entries))) > 0) {
		for (ssize_t offset = 0; offset < size;) {
			const struct dirent64 *entry = (const void *)(entries + offset);

			if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
				remove_tree(folder, entry->d_name);
			offset += entry->d_reclen;
		}
	}
	if (folder >= 0)
		close(folder);
	unlinkat(at, name, AT_REMOVEDIR);
}

static void end_by_signal(int number)
{
	if (signal_target)
		kill(signal_target, signal_target < 0 ? SIGKILL : number);
	if (open_path)
		remove_tree(AT_FDCWD, open_path);
	raise(number);
}

static void watch_signals(const char *path)
{
	struct sigaction action = { .sa_handler = end_by_signal, .sa_flags = (int)SA_RESETHAND };

	open_path = path;
	for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
		if (!sigaction(fatal_signals[i], NULL, &old_actions[i]) &&
		    old_actions[i].sa_handler != SIG_IGN)
			sigaction(fatal_signals[i], &action, NULL);
}

void folder_set_child(pid_t target)
{
	signal_target = target;
}

static bool add_folder(const struct folder *folder, const char *name)
{
	char *path = xasprintf("%s%s", folder->path, name);
	bool ok = true;

	for (char *end = path + strlen(folder->path); ok && end;) {
		end = strchr(end + 1, '/');
		if (end)
			*end = '\0';
		ok = !mkdir(path, S_IRWXU) || errno == EEXIST;
		if (end)
			*end = '/';
	}
	free(path);
	return ok;
}

static bool add_file(const struct folder *folder, const char *name, const char *text)
{
	char *path = xasprintf("%s%s", folder->path, name);
	FILE *stream = fopen(path, "we");

	free(path);
	if (stream)
		fputs(text, stream);
	return stream && !fclose(stream);
}

struct device {
	const char *name, *driver, *compatible;
};

/* What libdrm reads to learn that a node belongs to a device in the device tree. */
static bool add_node(const struct folder *folder, const struct device *device, const char *node,
		     unsigned minor)
{
	char *name = xasprintf(WIRE_SYSFS_PREFIX "%u", minor);
	const struct folder sysfs = { xasprintf("%s%s", folder->path, name), .listener = -1 };
	char *link = xasprintf("%s/device/subsystem", sysfs.path);
	char *listing = xasprintf("/device/drm/%s", basename(node));
	char *node_name = xasprintf("DEVNAME=dri/%s\n", basename(node));
	char *properties =
		xasprintf("DRIVER=%s\nOF_NAME=%s\nOF_FULLNAME=/soc/%s\n"
			  "OF_COMPATIBLE_0=%s\nOF_COMPATIBLE_N=1\n",
			  device->driver, device->name, device->name, device->compatible);
	bool ok = add_file(folder, node, "") && add_folder(folder, name) &&
		  add_folder(&sysfs, listing) && add_file(&sysfs, "/uevent", node_name) &&
		  add_file(&sysfs, "/device/uevent", properties) &&
		  !symlink("/sys/bus/platform", link);

	free(properties);
	free(node_name);
	free(listing);
	free(link);
	free(sysfs.path);
	free(name);
	return ok;
}

static bool add_devices(const struct folder *folder, const struct drm_identity *identity)
{
	const struct device gpu = { "gpu", identity->driver, identity->compatible };
	const struct device display = { "display", "display", identity->display_compatible };

	return add_folder(folder, WIRE_NODE_FOLDER) &&
	       add_node(folder, &gpu, WIRE_NODE, WIRE_NODE_MINOR) &&
	       add_node(folder, &gpu, WIRE_PRIMARY, WIRE_PRIMARY_MINOR) &&
	       (!display.compatible ||
		add_node(folder, &display, WIRE_DISPLAY, WIRE_DISPLAY_MINOR));
}

static bool add_socket(struct folder *folder)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };

	snprintf(address.sun_path, sizeof(address.sun_path), "%s" WIRE_SOCKET, folder->path);
	folder->listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	return folder->listener >= 0 && !bind(folder->listener, &address, sizeof(address)) &&
	       !listen(folder->listener, SOMAXCONN);
}

/* The program may change its folder, and a socket's path must be short. */
static const char *temporary_folder(void)
{
	const char *path = getenv("TMPDIR");
	size_t room =
		sizeof(((struct sockaddr_un *)NULL)->sun_path) - sizeof(NAME_PATTERN WIRE_SOCKET);

	return path && *path == '/' && strlen(path) < room ? path : P_tmpdir;
}

bool folder_open(struct folder *folder, const struct drm_identity *identity, bool overlay,
		 struct diag *diag)
{
	*folder =
		(struct folder){ xasprintf("%s" NAME_PATTERN, temporary_folder()), .listener = -1 };
	bool made = mkdtemp(folder->path);

	if (made)
		watch_signals(folder->path);
	if (made && add_devices(folder, identity) && add_socket(folder) &&
	    (!overlay || (folder->overlay = overlay_new(folder->path))))
		return true;
	diag_set(diag, "%s: cannot make a temporary folder here: %s; set TMPDIR",
		 temporary_folder(), strerror(errno));
	folder_close(folder);
	return false;
}

void folder_close(struct folder *folder)
{
	if (folder->listener >= 0)
		close(folder->listener);
	if (open_path) {
		remove_tree(AT_FDCWD, open_path);
		open_path = NULL;
		for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
			sigaction(fatal_signals[i], &old_actions[i], NULL);
	}
	overlay_free(folder->overlay);
	free(folder->path);
	*folder = (struct folder){ .listener = -1 };
}

char *folder_overlay_path(const struct folder *folder, const char *path)
{
	return overlay_file_path(folder->overlay, path);
}
