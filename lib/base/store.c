#include "base/store.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/text.h"

enum {
	/* A smaller file is copied, and then nothing that happens to it matters. */
	SMALLEST_MAPPED = 8 << 20,
	MOST_KEPT_READ = 16 << 20
};

struct store_file {
	struct store *next;
	FILE *stream; /* This is NULL unless the file is mapped, and only then is the rest set. */
	char *name, *printable_name;
	struct stat status;
};

static struct store *open_files;
static char *changed_file; /* It has been closed, and is yet to be reported. */

#define FOR_EACH_MAPPED(store)                                                                     \
	for (const struct store *(store) = open_files; (store); (store) = (store)->file->next)     \
		if ((store)->file->stream)

struct store *store_new(byte_array bytes)
{
	return xmemdup(&(struct store){ bytes, 1, NULL }, sizeof(struct store));
}

struct store *store_hold(struct store *store)
{
	if (store)
		store->users++;
	return store;
}

bool store_is_private(const struct store *store)
{
	return store && store->users == 1 && !store->file;
}

static bool is_same_time(struct timespec one, struct timespec other)
{
	return one.tv_sec == other.tv_sec && one.tv_nsec == other.tv_nsec;
}

/*
 * A writer can put the time of modification back, but not that of the last change. Renaming another
 * file over this one harms nothing. That moves the second time too, but also takes away a link.
 */
static bool has_changed(const struct store_file *file)
{
	const struct stat *before = &file->status;
	struct stat now;

	return fstat(fileno(file->stream), &now) || now.st_size != before->st_size ||
	       !is_same_time(now.st_mtim, before->st_mtim) ||
	       (now.st_nlink == before->st_nlink && !is_same_time(now.st_ctim, before->st_ctim));
}

static void forget_file(struct store *store)
{
	struct store_file *file = store->file;
	struct store **link = &open_files;

	while (*link != store)
		link = &(*link)->file->next;
	*link = file->next;
	if (file->stream) {
		if (!changed_file && has_changed(file))
			changed_file = xstrdup(file->name);
		munmap(store->bytes.items, store->bytes.count);
		store->bytes.items = NULL;
		file_close(file->stream);
	}
	free(file->name);
	free(file->printable_name);
	free(file);
}

void store_release(struct store *store)
{
	if (!store || --store->users)
		return;
	if (store->file)
		forget_file(store);
	free(store->bytes.items);
	free(store);
}

static bool starts_with(int descriptor, const char *magic)
{
	char byte;

	for (off_t at = 0; magic[at]; at++)
		if (pread(descriptor, &byte, 1, at) != 1 || byte != magic[at])
			return false;
	return true;
}

/* If this fails, reading either works or says why not. */
static bool map_file(struct store_file *file, size_t limit, const char *magic, byte_array *bytes)
{
	int descriptor = fileno(file->stream);

	/* Whoever gave us standard input expects it to be read, from where it stands. */
	if (file->stream == stdin || fstat(descriptor, &file->status) ||
	    !S_ISREG(file->status.st_mode) || file->status.st_size < SMALLEST_MAPPED ||
	    (uint64_t)file->status.st_size > limit || !starts_with(descriptor, magic))
		return false;
	size_t size = (size_t)file->status.st_size;
	void *mapped = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);

	if (mapped != MAP_FAILED)
		*bytes = (byte_array){ mapped, size, 0 };
	return mapped != MAP_FAILED;
}

bool store_open_file(const char *path, size_t limit, file_sniffer *sniff, const char *magic,
		     byte_array *bytes, struct diag *diag)
{
	const char *name = file_display_name(path);
	struct store_file file = { .next = open_files, .stream = file_open(path, diag) };

	*bytes = (byte_array){ 0 };
	if (!file.stream)
		return diag_in_file(diag, name);
	if (map_file(&file, limit, magic, bytes)) {
		file.name = xstrdup(name);
		file.printable_name = text_printable(name);
	} else if (file_read_and_close(file.stream, name, limit, sniff, NULL, bytes, diag)) {
		file.stream = NULL;
	} else {
		return false;
	}
	struct store *store = store_new(*bytes);

	store->file = xmemdup(&file, sizeof(file));
	open_files = store;
	return true;
}

struct store *store_of_file(const void *byte)
{
	struct store *store = open_files;

	/* An empty file has no bytes, but it has an address. */
	while (store && byte != store->bytes.items &&
	       (uintptr_t)byte - (uintptr_t)store->bytes.items >= store->bytes.count)
		store = store->file->next;
	return store;
}

void store_close_file(byte_array *bytes)
{
	struct store *store = store_of_file(bytes->items);

	if (store)
		store_release(store);
	else
		free(bytes->items);
	*bytes = (byte_array){ 0 };
}

void stores_note_read(size_t size)
{
	static size_t kept;

	if (!open_files || (kept += size) < MOST_KEPT_READ)
		return;
	kept = 0;
	FOR_EACH_MAPPED(store)
		madvise(store->bytes.items, store->bytes.count, MADV_DONTNEED);
}

bool stores_check_files(struct diag *diag)
{
	FOR_EACH_MAPPED(store)
		if (!changed_file && has_changed(store->file))
			changed_file = xstrdup(store->file->name);
	if (!changed_file)
		return true;
	diag_set(diag, "it was changed while it was in use; try again");
	diag_set_file(diag, changed_file, 0);
	free(changed_file);
	changed_file = NULL;
	return false;
}

const char *store_name_at(const void *address)
{
	const struct store *store = store_of_file(address);

	return store ? store->file->printable_name : NULL;
}
