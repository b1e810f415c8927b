#include "gr/checksum.h"

#define CRC32_POLYNOMIAL 0xedb88320U

static uint32_t continue_crc(const struct gr_platform *platform, uint32_t crc, const uint8_t *bytes,
			     size_t size)
{
	uint32_t table[256];

	if (platform->checksum)
		return platform->checksum(platform->context, crc, bytes, size);
	for (uint32_t i = 0; i < GR_COUNT_OF(table); i++) {
		table[i] = i;
		for (unsigned bit = 0; bit < 8; bit++)
			table[i] = table[i] >> 1 ^ (table[i] & 1 ? CRC32_POLYNOMIAL : 0);
	}
	for (crc = ~crc; size--; bytes++)
		crc = crc >> 8 ^ table[(uint8_t)(crc ^ *bytes)];
	return ~crc;
}

void gr_sum_to(const struct gr_platform *platform, struct gr_sum *sum, size_t end)
{
	static const uint8_t zeros[sizeof(sum->crc)];

	while (sum->done < end) {
		bool in_hole = sum->done - sum->hole < sizeof(zeros);
		size_t stop = end;

		if (in_hole || sum->done < sum->hole)
			stop = (size_t)gr_min(end, sum->hole + (in_hole ? sizeof(zeros) : 0));
		sum->crc = continue_crc(platform, sum->crc,
					in_hole ? zeros : sum->bytes + sum->done, stop - sum->done);
		sum->done = stop;
	}
}

uint32_t gr_checksum(const struct gr_platform *platform, const void *bytes, size_t size,
		     size_t hole)
{
	struct gr_sum sum;

	gr_zero(&sum, sizeof(sum));
	sum.bytes = bytes;
	sum.hole = hole;
	gr_sum_to(platform, &sum, size);
	return sum.crc;
}
