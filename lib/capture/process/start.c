#include "capture/process/start.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/random.h"
#include "capture/isolate/overlay.h"

/* Adds the nearest folder above `path` that exists, and returns it. */
static const char *add_folder_above(struct start *start, const char *path)
{
	char *copy = xstrdup(path), *name = copy, *folder;

	do {
		name = dirname(name);
		folder = realpath(name, NULL);
	} while (!folder && strchr(name + 1, '/'));
	free(copy);
	if (folder)
		ARRAY_PUSH(start->folders, folder);
	return folder;
}

void start_note_file(struct start *start, const char *path, bool is_input)
{
	struct stat status;
	struct start_file file = { path, is_input, .had_name = !lstat(path, &status) };
	const char *folder = add_folder_above(start, path);
	char *working_folder = getcwd(NULL, 0);

	file.size = !stat(path, &status) && S_ISREG(status.st_mode) ? status.st_size : -1;
	ARRAY_PUSH(start->files, file);
	/* An input's whole folder may be taken from an inbox. */
	if (is_input && folder && working_folder && strcmp(folder, working_folder) != 0)
		add_folder_above(start, folder);
	free(working_folder);
}

void start_take_survey(struct start *start)
{
	add_folder_above(start, ".");
	start->before = survey_take(&start->folders);
}

void start_free(struct start *start)
{
	ARRAY_FOR_EACH(folder, start->folders)
		free(*folder);
	ARRAY_FREE(start->folders);
	ARRAY_FREE(start->files);
	survey_free(&start->before);
	survey_free(&start->after);
}

static bool is_empty_or_folder(const struct statx *status)
{
	return S_ISDIR(status->stx_mode) || (S_ISREG(status->stx_mode) && !status->stx_size);
}

static void undo_first_run(const struct start *start, struct overlay *overlay)
{
	ARRAY_FOR_EACH(name, start->before) {
		if (!survey_lacks(&start->after, name->path))
			continue;
		const char *moved = survey_find_moved(&start->after, &start->before, name);

		if (moved)
			overlay_move(overlay, moved, name->path);
		else if (start->undoes_first_run && is_empty_or_folder(&name->status))
			overlay_make(overlay, name->path, name->status.stx_mode);
	}
	ARRAY_FOR_EACH(name, start->after)
		if (start->undoes_first_run && survey_lacks(&start->before, name->path))
			overlay_hide(overlay, name->path, FOLLOW_NOT);
}

/*
 * An output's file that was there before the first run is filled with random words, and dated
 * 1970. Any of them that is still in its place afterwards shows that the program left it there.
 */
static const struct timespec filler_times[2] = { { 1, 0 }, { 1, 0 } };

static uint64_t filler_seed(const struct start *start)
{
	/* No input's magic values come from the same sequence. */
	return (uint64_t)start->reruns << 48;
}

static bool write_filler(const struct start *start, const char *path, off_t size)
{
	FILE *stream = fopen(path, "we");
	uint64_t state = filler_seed(start);

	if (!stream)
		return false;
	for (off_t done = 0; done < size; done += (off_t)sizeof(state))
		fwrite(&(uint64_t){ random_next(&state) }, sizeof(state), 1, stream);
	return !fclose(stream) && !truncate(path, size) &&
	       !utimensat(AT_FDCWD, path, filler_times, 0);
}

static bool holds_filler(const struct start *start, const char *path, off_t size)
{
	FILE *stream = fopen(path, "re");
	uint64_t state = filler_seed(start), word;
	bool found = false;

	if (!stream)
		return false;
	for (; !found && size >= (off_t)sizeof(word) && fread(&word, sizeof(word), 1, stream);
	     size -= (off_t)sizeof(word))
		found = word == random_next(&state);
	fclose(stream);
	return found;
}

static bool prepare_output(const struct start *start, const struct start_file *file,
			   struct overlay *overlay, struct diag *diag)
{
	if (file->size < 0) {
		overlay_hide(overlay, file->path, file->had_name ? FOLLOW_TO_CHANGE : FOLLOW_NOT);
		return true;
	}
	char *own = overlay_file_path(overlay, file->path);
	bool ok = !own || write_filler(start, own, file->size) ||
		  diag_fail(diag, "%s: cannot write: %s", own, strerror(errno));

	free(own);
	return ok;
}

bool start_prepare(struct start *start, const struct folder *folder, struct diag *diag)
{
	if (!start->reruns++)
		start->after = survey_take(&start->folders);
	undo_first_run(start, folder->overlay);
	ARRAY_FOR_EACH(file, start->files) {
		if (file->is_input)
			overlay_make_parents(folder->overlay, file->path);
		else if (!prepare_output(start, file, folder->overlay, diag))
			return false;
	}
	return true;
}

bool start_check_output(const struct start *start, const struct folder *folder, const char *path,
			const char *port, struct diag *diag)
{
	char *own = overlay_file_path(folder->overlay, path);
	struct stat status;
	bool is_written = own && !stat(own, &status), is_stale = false;

	ARRAY_FOR_EACH(file, start->files) {
		if (!is_written || file->is_input || file->size < 0 ||
		    strcmp(file->path, path) != 0)
			continue;
		is_written = status.st_mtim.tv_sec != filler_times[1].tv_sec;
		is_stale = holds_filler(start, own, file->size);
		/* The program may have given its own file an old date. */
		is_written |= !is_stale && file->size >= (off_t)sizeof(uint64_t);
	}
	free(own);
	if (!is_written)
		return diag_fail(diag, "%s: the program did not write this file, the output '%s'",
				 path, port);
	return !is_stale ||
	       diag_fail(diag,
			 "%s: the program appends to this file, the output '%s', or leaves some of "
			 "what it held before; remove the file first",
			 path, port);
}

static bool first_run_changed_other_names(const struct start *start)
{
	size_t changed = 0, outputs = 0;

	ARRAY_FOR_EACH(name, start->before)
		changed += survey_lacks(&start->after, name->path);
	ARRAY_FOR_EACH(name, start->after) {
		if (!survey_lacks(&start->before, name->path))
			continue;
		changed++;
		ARRAY_FOR_EACH(file, start->files)
			outputs += !file->is_input && file_is_same(file->path, name->path);
	}
	return changed > outputs;
}

void start_note_failure(struct start *start, const struct run *run, struct diag *diag)
{
	/* All reruns that count must start alike, so only the first may decide. */
	start->may_undo_first_run = start->reruns == 1 && first_run_changed_other_names(start);
	ARRAY_FOR_EACH(name, start->before) {
		if (overlay_was_missed(run->folder->overlay, name->path) &&
		    faccessat(AT_FDCWD, name->path, F_OK, AT_SYMLINK_NOFOLLOW)) {
			diag_set(diag, "%s; it looks for %s, which the first run removed",
				 diag->text, name->path);
			return;
		}
	}
	if (*run->obstacle.text)
		diag_set(diag, "%s; %s", diag->text, run->obstacle.text);
}

bool start_try_other_files(struct start *start)
{
	bool tries = start->may_undo_first_run;

	start->may_undo_first_run = false;
	start->undoes_first_run |= tries;
	return tries;
}
