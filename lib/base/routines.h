/* The checksum, copy and inflater that every platform on Linux lends to libgr. */
#ifndef BASE_ROUTINES_H
#define BASE_ROUTINES_H

#include <libdeflate.h>
#include <string.h>

/* These are inline, so that the installed static libraries show no names but their own. */
static inline uint32_t routine_checksum(void *context, uint32_t crc, const void *bytes, size_t size)
{
	(void)context;
	return libdeflate_crc32(crc, bytes, size);
}

static inline void routine_copy(void *context, void *target, const void *source, size_t size)
{
	(void)context;
	memcpy(target, source, size);
}

static inline int routine_inflate(void *context, void *target, size_t size, const void *stream,
				  size_t stream_size)
{
	struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
	int failed = !inflater ||
		     libdeflate_zlib_decompress(inflater, stream, stream_size, target, size, NULL);

	(void)context;
	libdeflate_free_decompressor(inflater);
	return failed;
}

/* This goes in the initialiser of a struct gr_platform. */
#define PLATFORM_ROUTINES                                                                          \
	.checksum = routine_checksum, .copy = routine_copy, .inflate = routine_inflate

#endif
