/*
 * The limits on what the tools read. docs/reference/limits.md states each, with its reason. Those
 * that libgr also enforces are part of the format, and are in gr/format.h.
 */
#ifndef BASE_LIMITS_H
#define BASE_LIMITS_H

#include <stdint.h>

/* Sizes, in bytes. */
#define LIMIT_ELF_SIZE (UINT64_C(4) << 30)
#define LIMIT_INFLATED_SIZE (UINT64_C(8) << 30) /* of a file's uploads together */
#define LIMIT_XML_SIZE ((UINT64_C(2) << 30) - 1)
#define LIMIT_YAML_SIZE (UINT64_C(4) << 20)
#define LIMIT_KEY_SIZE (UINT64_C(64) << 10)
#define LIMIT_CHECKPOINT_SIZE (UINT64_C(16) << 30)
#define LIMIT_LABELS_SIZE (UINT64_C(64) << 20)
#define LIMIT_NPY_HEADER_SIZE (UINT64_C(64) << 10)
#define LIMIT_PACKED_TENSOR_SIZE (UINT64_C(4) << 30) /* an .npz file, or an image */
#define LIMIT_TRACE_TEXT_SIZE (UINT64_C(1) << 30)    /* a driver's log of register accesses */
#define LIMIT_DUMP_SIZE (UINT64_C(4) << 30)          /* its dump of GPU memory */
#define LIMIT_TABLES_SIZE (UINT64_C(64) << 20)       /* its other files */
#define LIMIT_RAW_SIZE (UINT64_C(16) << 30)
#define LIMIT_RAW_VALUES_SIZE (UINT64_C(16) << 30) /* of all tensors in all runs */
/* Steps of finding exact footprints: when they are asked for, and when grlink may gain by them. */
#define LIMIT_OBSERVED_STEPS_ON_REQUEST (UINT64_C(1) << 33)
#define LIMIT_OBSERVED_STEPS_IN_LINKING (UINT64_C(1) << 29)

/* The work of observing the jobs of a recording, in steps of a few nanoseconds. */
#define LIMIT_OBSERVED_STEPS (UINT64_C(1) << 35)

enum {
	/* No deflate stream expands further, and constant weights come close. */
	LIMIT_INFLATION_RATIO = 1032,

	LIMIT_IMAGE_PIXELS = 1 << 27,
	LIMIT_RESIZED_SIDE = 1 << 16,

	/* In one recording. */
	LIMIT_ACTIONS = 1 << 23,
	LIMIT_EXTENTS = 1 << 22,
	LIMIT_RELOCATIONS = 1 << 23,
	LIMIT_BUFFERS = 1 << 20,
	LIMIT_VECTORS = 1 << 16,

	/* The work of following its jobs, and then the addresses from buffer to buffer. */
	LIMIT_DECODING_STEPS = 1 << 25,
	LIMIT_DECODING_STEPS_PER_JOB = 512, /* more, for each job that it submits */
	LIMIT_UNCOUNTED_JOBS = 1 << 24, /* that grrun's chains could hold, before it counts them */
	LIMIT_LINK_STEPS = 1 << 26,
	LIMIT_TIMED_JOB_US = 5 * 1000 * 1000, /* of model time, when grdump times a file */
	LIMIT_LINT_FINDINGS = 100,

	/* Of observing jobs: the steps of one workgroup, and the ranges in all footprints. */
	LIMIT_OBSERVED_GROUP_STEPS = 1 << 27,
	LIMIT_OBSERVED_RANGES = 1 << 26,

	/* Of XML and YAML. */
	LIMIT_NESTING = 32,
	LIMIT_XML_ELEMENTS = 1 << 23,
	LIMIT_XML_ATTRIBUTES = 1000, /* of one element */
	LIMIT_YAML_VALUES = 200000,
	LIMIT_YAML_ANCHORS = 1000,
	LIMIT_YAML_DIRECTIVES = 1000,

	/* Of a driver's trace. */
	LIMIT_TRACE_LINES = 1 << 22,
	LIMIT_TRACE_REGIONS = 1 << 20,
	LIMIT_TRACE_POINTERS = 1 << 20, /* in the descriptors of all its jobs */

	/* Of a raw trace. */
	LIMIT_RAW_COUNT = 1 << 24, /* of a run's jobs or marks, or a job's events */
	LIMIT_RAW_PAGES = 1 << 20, /* of a run's buffers: DRM drivers give a file 4 GB */
	/* Past this many numbers, each byte of the file may hold only LIMIT_RAW_RATIO of them. */
	LIMIT_RAW_NUMBERS = 1 << 21,
	LIMIT_RAW_RATIO = 512,
};

#endif
