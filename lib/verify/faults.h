/* Tells the jobs that cannot fault from those of which only a bound is known. */
#ifndef VERIFY_FAULTS_H
#define VERIFY_FAULTS_H

#include "verify/verdict.h"

/* The recording must have been verified. This replays it on the model. */
void faults_check(const struct recording *recording, struct verdict *verdict);

#endif
