/* Any container under libgr's supervisor, on seeded inputs: what the campaigns run. */
#ifndef TESTS_GR_SUBJECT_H
#define TESTS_GR_SUBJECT_H

#include "replay/player.h"

/* The entries and ports of trust.bash's rotation. */
enum {
	INIT,
	ROTATE
};
enum {
	PORT_IN,
	PORT_OUT,
	PORT_WORDS = 0
};
enum {
	SIZE = 3 * sizeof(uint64_t), /* of each of those ports */
	SECONDS_PER_TEST = 120
};

struct subject {
	const char *path;
	struct recording recording;
	byte_array container;
	ARRAY(uint32_t) steps; /* init, then the other entries as many times as asked */
};

/* One user of a GPU: libgr, and a buffer for each port. */
struct user {
	struct gr *gr;
	uint8_t **inputs, **outputs;
	unsigned style;
	void **pages; /* These are of the ports that it has mapped. */
};

/* How a user calls libgr. */
enum {
	STYLE_POLLS = 1,
	STYLE_MAPS = 2,
	STYLES = 4
};

/* The seed chooses, unless GR_STYLE names a style, which then runs under strict caches only. */
unsigned draw_style(uint64_t seed, struct model_options *model);
/* These two take the user's style. Results in mapped ports are copied to its outputs. */
enum gr_status user_replay(struct user *user, const struct subject *subject, uint32_t entry);
enum gr_status user_resume(struct user *user, const struct subject *subject);

void subject_open(struct subject *subject, const char *path, unsigned rounds);
void subject_close(struct subject *subject);

/* Tries twice more if pages run out. Stop the user whatever this returns. */
enum gr_status user_start(struct user *user, const struct subject *subject,
			  const struct gr_platform *platform, struct gr_supervision supervision,
			  uint64_t input_seed);
/* Appends the bytes of every output and state port. */
void user_collect(const struct user *user, const struct subject *subject, byte_array *results);
void user_stop(struct user *user, const struct subject *subject);
struct gr_statistics user_statistics(const struct user *user);

/* The results after each step, with no supervisor and no fault. Also gives the count of jobs. */
byte_array subject_reference(const struct subject *subject, uint64_t input_seed, uint64_t *jobs);
bool results_match(const byte_array *results, const byte_array *expected);
/* Stops the platform, and ends the program if libgr leaked or the GPU strayed. */
void platform_finish(struct model_platform *platform);

/* A platform's `read`, for a Mali that never reports these bits of GPU_IRQ_RAWSTAT. */
extern uint32_t hidden_events;
uint32_t read_hiding_events(void *context, unsigned group, uint32_t offset);

void give_up(const char *format, ...) __attribute__((format(printf, 1, 2), noreturn));

#endif
