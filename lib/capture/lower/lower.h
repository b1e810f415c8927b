/*
 * This folder lowers a capture: it turns the traces of a program's runs into a recording. It runs
 * nothing and changes no trace. Each phase has a header, reads the values of earlier phases, and
 * gives a value of its own:
 *
 *   runs       the traces that count as evidence
 *   sequence   a check that they have the same jobs
 *   sightings  where the CPU put each input
 *   partition  the jobs of each entry
 *   buffers    the memory to map
 *   inputs     a place for each input
 *   updates    the uploads and copies before each job, from facts about each byte
 *   outputs    a place for each output
 *   assemble   a recording of all those
 *   carry      that recording, with its state found and its needless writes pruned
 *   leaks      a check that it does not hold the sample
 *
 * The phases from `inputs` on may be tried with up to four choices of which inputs to stage.
 */
#ifndef CAPTURE_LOWER_LOWER_H
#define CAPTURE_LOWER_LOWER_H

#include "capture/lower/lowered.h"
#include "capture/lower/refusal.h"
#include "capture/trace/capture.h"

/* `lowered` is zeroed after a refusal. */
enum lower_result lower_capture(const struct capture *capture, struct lowered *lowered,
				struct diag *diag);

/* Finds the first job whose results may depend on a port. It stops after the partition. */
enum lower_result lower_first_live_job(const struct capture *capture, size_t *job,
				       struct diag *diag);

#endif
