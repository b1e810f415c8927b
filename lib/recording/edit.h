/* Edits to a recording's actions and buffers. */
#ifndef RECORDING_EDIT_H
#define RECORDING_EDIT_H

#include "recording/regions.h"

/* Moves all the actions of `from` to the end of `to`. */
void entry_take_actions(struct entry *to, struct entry *from);

/* Rebuilds an entry from its old actions. A dropped action's delay goes to the next one. */
struct rewrite {
	struct entry *entry;
	action_array old;
	uint64_t delay_ns;
};

struct rewrite rewrite_start(struct entry *entry);
/* Takes over the action. An upload with no extents is dropped. */
void rewrite_keep(struct rewrite *rewrite, struct action action);
void rewrite_drop(struct rewrite *rewrite, struct action *action);
void rewrite_finish(struct rewrite *rewrite);

/* Takes over an upload, and keeps what is to stand in its place. */
typedef void upload_replacer(struct rewrite *rewrite, struct action *upload, void *context);
/* Every other action stays. */
void rewrite_uploads(struct entry *entry, upload_replacer *replace, void *context);

/* An upload like this one, with none of its bytes and no delay. */
struct action upload_like(const struct action *upload);
/* Appends to `to` the part of an extent of `from` that lies in a range, with its relocations. */
void upload_take(struct action *to, const struct action *from, const struct extent *extent,
		 struct range range);
void upload_sort_relocations(struct action *upload);
/* Turns to zeros the bytes of an upload that lie in a set. */
void upload_erase(struct action *upload, struct ranges *erased);
/* Each gives the bytes of the pointer at an address, or NULL unless the upload has them all. */
const uint8_t *upload_pointer_at(const struct recording *recording, const struct action *upload,
				 uint64_t place);
uint8_t *upload_edit_pointer(const struct recording *recording, struct action *upload,
			     uint64_t place);

/*
 * Where a new buffer could go; 0 if there is no room. That is above all others, unless jobs split
 * pointers: it then has the high half of the lowest buffer.
 */
uint64_t spare_address(const struct recording *recording, uint64_t size);
void add_buffer(struct recording *recording, uint64_t address, uint64_t size,
		enum gr_access access);
/* Takes a flag for each buffer, and unmaps those that no relocation names any more. */
void remove_buffers(struct recording *recording, const bool *removed);
/* Points a relocation at another buffer, after its target has moved. `pointer` holds its bytes. */
void relocation_follow(const struct recording *recording, struct relocation *relocation,
		       uint8_t *pointer, size_t buffer, uint64_t distance);
/* Does so for one of a `run job`'s, which changes a word. */
void job_relocation_follow(const struct recording *recording, struct action *job,
			   struct relocation *relocation, size_t buffer, uint64_t distance);

#endif
