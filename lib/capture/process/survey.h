/* The names in and below some folders at one moment, as far as a quick look reaches. */
#ifndef CAPTURE_PROCESS_SURVEY_H
#define CAPTURE_PROCESS_SURVEY_H

#include <stdbool.h>
#include <sys/stat.h>

#include "base/alloc.h"

typedef ARRAY(char *) path_array;

struct surveyed {
	char *path;
	struct statx status;
	bool is_listed; /* It is a folder, and all of its names are in the survey. */
};

typedef ARRAY(struct surveyed) survey;

/* The folders are absolute, with no links. The first ones are looked at first. */
survey survey_take(const path_array *folders);
void survey_free(survey *names);
/* True if it is known that there was nothing of that name, in a folder that was there. */
bool survey_lacks(const survey *names, const char *path);
/* The name that a file of the `earlier` survey has now, and did not have then; or NULL. */
const char *survey_find_moved(const survey *names, const survey *earlier,
			      const struct surveyed *file);

#endif
