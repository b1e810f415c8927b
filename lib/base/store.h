/*
 * Bytes that several owners share, and large input files that are mapped as such. Nobody may change
 * shared bytes. Only one thread may open and release files.
 */
#ifndef BASE_STORE_H
#define BASE_STORE_H

#include "base/file.h"

struct store {
	byte_array bytes;
	size_t users;
	struct store_file *file; /* This is NULL unless store_open_file() made it. */
};

/* Takes over the bytes, for one user. */
struct store *store_new(byte_array bytes) __attribute__((returns_nonnull));
/* Both take NULL. The first adds a user, and returns its argument. */
struct store *store_hold(struct store *store);
void store_release(struct store *store);
/* Tells whether its one user may change and resize the bytes. */
bool store_is_private(const struct store *store);

/*
 * Is like file_read_sniffing(), but maps a large file that starts with `magic`, and puts no NUL
 * after that. The bytes go to store_close_file(), which also takes an array from the heap.
 */
bool store_open_file(const char *path, size_t limit, file_sniffer *sniff, const char *magic,
		     byte_array *bytes, struct diag *diag);
void store_close_file(byte_array *bytes);
/* Gives the store of the open file that has this byte, or else NULL. */
struct store *store_of_file(const void *byte);

/*
 * Counts bytes that are done with. Now and then it drops the pages of mapped files, which the page
 * cache keeps, so that copying from a file does not have both in the process at once.
 */
void stores_note_read(size_t size);
/* Fails if a file was written to while it was mapped. Nothing that came of it may then be used. */
bool stores_check_files(struct diag *diag);
/* Gives the name of the mapped file at an address, or else NULL. A signal handler may call it. */
const char *store_name_at(const void *address);

#endif
