/* Prints the name of the GPU that a board's name or a mask stands for, to choose its device tree.
 */
#include <stdio.h>

#include "cli/print.h"
#include "gpu/variant.h"

int main(int argc, char **argv)
{
	struct diag diag;
	const struct gpu_sku *sku = gpu_variant_by_name(argc == 2 ? argv[1] : "", &diag);

	if (!sku)
		diag_report(&diag);
	return !sku || puts(sku->name) == EOF;
}
