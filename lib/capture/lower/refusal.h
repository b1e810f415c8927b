/* Why the runs of a program cannot be lowered to a recording. */
#ifndef CAPTURE_LOWER_REFUSAL_H
#define CAPTURE_LOWER_REFUSAL_H

#include "base/diag.h"

/* Every result but the first is a refusal. The later ones tell the caller what might mend it. */
enum lower_result {
	LOWER_OK,
	LOWER_REFUSED,
	LOWER_AMBIGUOUS,     /* More runs may tell true matches from false ones. */
	LOWER_BRANCHES,      /* The jobs of some run differ from those of the first. */
	LOWER_UNREPEATABLE,  /* Two runs on one input differ, so nothing will mend it. */
	LOWER_FIRST_DIFFERS, /* The next inference is not like the recorded one. */
};

/* A phase that fails fills in the diag, and changes the result if it knows a more precise one. */
struct refusal {
	enum lower_result result;
	struct diag *diag;
};

#endif
