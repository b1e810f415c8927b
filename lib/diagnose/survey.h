/* What Linux says of a board and its GPU, and what stands in the way of a replay. */
#ifndef DIAGNOSE_SURVEY_H
#define DIAGNOSE_SURVEY_H

#include "base/text.h"

struct finding {
	const char *cause; /* grcheck(1) lists these names. */
	char *text;
};

/* A text that is not known is NULL, and a rate 0. */
struct survey {
	char *board, *kernel;
	char *device, *compatible, *driver; /* These are of the GPU's platform device. */
	char *governor;
	uint64_t top_hz, allowed_hz;
	ARRAY(struct finding) problems;
};

void survey_board(struct survey *survey);
/* Adds the reason why no device would open, given the errno and the message of that failure. */
void survey_explain(struct survey *survey, int error, const char *message);
/* Takes over the text. */
void survey_add_problem(struct survey *survey, const char *cause, char *text);
void survey_free(struct survey *survey);

#endif
