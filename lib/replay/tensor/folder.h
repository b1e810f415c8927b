/* A folder of files that are named after ports. No tensor in it goes unnoticed. */
#ifndef REPLAY_TENSOR_FOLDER_H
#define REPLAY_TENSOR_FOLDER_H

#include "replay/tensor/read.h"

struct tensor_folder {
	const char *path;
	const struct recording *recording;
	/*
	 * Whether a file has another use in this command, and so is passed over. `port` is the one
	 * that it is named after, or NULL. The function may be NULL.
	 */
	bool (*is_spoken_for)(void *context, const char *path, const struct port *port);
	/* Whether a file for this port would be used. */
	bool (*wants)(void *context, const struct port *port);
	/* Called at most once for each port. */
	bool (*take)(void *context, const struct port *port, struct tensor_file *file,
		     struct diag *diag);
	void *context;
	/*
	 * If this is set, a tensor that is no port's gets only a note, provided that every wanted
	 * port has a file. Its name cannot then be a mistyped one.
	 */
	bool allows_extra_files;
	diag_listener *listener; /* This takes the notes, and may be NULL. */
};

/*
 * Fails for a tensor that is no port's, for a port with two files, and for a wanted port whose only
 * file is of a kind that can't be read.
 */
bool tensor_folder_read(const struct tensor_folder *folder, struct diag *diag);
/* The name, without a suffix, that a port's file can have in a folder. The caller frees it. */
char *tensor_folder_stem(const struct port *port);

#endif
