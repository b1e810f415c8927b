/* Runs a program once, with the preloaded library, and serves its calls. */
#ifndef CAPTURE_PROCESS_RUN_H
#define CAPTURE_PROCESS_RUN_H

#include <sys/types.h>

#include "base/alloc.h"
#include "capture/wire/wire.h"
#include "drm/emulator/drm.h"

/* A private folder for one run; preload/wire.h says what it holds. A signal removes it too. */
struct folder {
	char *path;
	int listener;
	struct overlay *overlay; /* of a rerun */
};

/* A rerun needs `overlay`, to leave the user's files alone. Only one can be open at a time. */
bool folder_open(struct folder *folder, const struct drm_identity *identity, bool overlay,
		 struct diag *diag);
void folder_close(struct folder *folder);
/* Where the overlay keeps its version of a user's file, or NULL. The caller frees it. */
char *folder_overlay_path(const struct folder *folder, const char *path);
/* Whom to pass a fatal signal on to, as for kill(2); 0 for nobody. */
void folder_set_child(pid_t target);

struct annotation {
	uint64_t kind; /* enum grrec_mark; never one of those that `is_declared` stands for */
	const char *name;
	uint64_t address, size;
	bool is_declared;      /* to be in GPU memory, by grrec_input_at() or grrec_output_at() */
	uintptr_t our_address; /* of a declared tensor; 0 if we don't share its memory */
	const struct drm_caller *caller;
};

enum {
	STREAM_INHERITED = -1
};

struct run {
	char *const *command;
	const struct folder *folder;
	struct drm_device *device;
	bool on_model;
	int streams[3];          /* the program's standard ones, or STREAM_INHERITED */
	byte_array *piped_input; /* if set, standard input is passed on through a pipe, and kept */
	/* A rerun has no terminal, and is stopped by a failed job or a long silence. */
	bool is_rerun;
	unsigned silence_limit_s;
	/* A rerun's clock and unset memory differ from those of any run with another number. */
	unsigned rerun_number;
	void (*annotate)(void *context, const struct annotation *annotation);
	void *context;

	int status; /* as from waitpid */
	bool fell_silent;
	struct diag obstacle; /* what may have made a rerun fail, or empty */
	bool used_node;
	char label[WIRE_NAME_MAX + 1]; /* the latest, or that of the job that failed */
};

/* Fails only if the program could not be started, or a rerun not be kept from the user's files. */
bool run_program(struct run *run, struct diag *diag);
/* Fails, saying why, unless the program exited with 0 and all its jobs succeeded. */
bool run_check(const struct run *run, struct diag *diag);
/* Says what may have kept a program from the GPU, in words that follow its name. */
void run_explain_no_jobs(const struct run *run, struct diag *diag);

typedef ARRAY(char *) environment;

/*
 * environment.c. `libraries` is the folder that the preloaded library is installed in. The list
 * ends with NULL; the caller frees it and each setting.
 */
environment environment_for_run(const struct run *run, const char *preload, const char *libraries);
/* spawn.c. `input` takes the place of the first stream. A rerun is traced by `tracer`. */
struct tracer;

bool spawn_program(const struct run *run, int input, struct tracer *tracer, pid_t *child,
		   struct diag *diag);
/* descriptors.c. Only the first call counts, which comes before the first run. */
void descriptors_note(void);
/* In a rerun's first process, so that they lead into its overlay. */
void descriptors_open_again(void);
/* calls.c. Takes one call from a channel; false when the program has closed it. */
bool serve_call(struct run *run, struct drm_file *file, int socket);

#endif
