/* What the raw format's reader and writer share. */
#ifndef CAPTURE_TRACE_RAW_H
#define CAPTURE_TRACE_RAW_H

#include "capture/trace/trace.h"
#include "drm/job.h"

#define RAW_MAGIC "GRRAW\r\n\x1a"

enum {
	RAW_VERSION = 3,
	RAW_MAGIC_SIZE = sizeof(RAW_MAGIC) - 1,
	RAW_VERSION_OFFSET = RAW_MAGIC_SIZE,
	RAW_OLDEST_READER_OFFSET = RAW_VERSION_OFFSET + 4,
	RAW_HEADER_SIZE = RAW_OLDEST_READER_OFFSET + 4
};

/* A page is a number: one of these, or RAW_PAGE_SEEN plus its place among the new ones so far. */
enum {
	RAW_PAGE_ZEROS,
	RAW_PAGE_NEW, /* its bytes follow */
	RAW_PAGE_SEEN
};

/* The file gives a check this kind, in place of TRACE_MAGIC. */
enum {
	RAW_KIND_CHECK = TRACE_PROBE + 1
};

/* A file stores how each word differs from its usual value, so that it can leave most out. */
static inline void raw_toggle_usual_words(const struct gpu_interface *interface,
					  struct drm_job *job)
{
	for (size_t i = 0; i < interface->job_words.count; i++)
		job->words[i] ^= interface->job_words.items[i].usual;
}

#endif
