/* values SEED COUNT LOW HIGH: writes seeded float32 values. */
#include <stdio.h>
#include <stdlib.h>

#include "base/random.h"

int main(int argc, char **argv)
{
	if (argc != 5)
		return EXIT_FAILURE;
	uint64_t seed = ~strtoull(argv[1], NULL, 0);
	double low = strtod(argv[3], NULL), high = strtod(argv[4], NULL);

	for (long count = strtol(argv[2], NULL, 0); count > 0; count--) {
		float value = (float)(low + random_unit(&seed) * (high - low));

		fwrite(&value, sizeof(value), 1, stdout);
	}
	return EXIT_SUCCESS;
}
