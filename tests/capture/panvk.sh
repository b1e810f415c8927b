#!/bin/bash
# Vulkan programs on Mesa's Mali driver, against lavapipe.
# shellcheck source=tests/capture/common.bash
. "${top_srcdir:?}/tests/capture/common.bash"
need_mesa
command -v transfers >/dev/null || skip "the Vulkan headers and glslangValidator are not installed"
lavapipe=/usr/share/vulkan/icd.d/lvp_icd.$(uname -m).json
[ -e "$lavapipe" ] || skip "mesa-vulkan-drivers is not installed"

# Copies and fills are dispatches. On the G610, the driver's three queues become one stream.
values 1 16 0 1 >in.bin
values 2 16 -4 4 >new.bin
VK_ICD_FILENAMES=$lavapipe transfers new.bin software.bin
for gpu in mali-g31 mali-g52 mali-g610; do
	capture --in x=in.bin --out y=out.bin -- transfers in.bin out.bin
	run_only transfers new.bin model.bin
	replay -i x=new.bin --strict-caches --expect y=model.bin
	grrun x.gr -i x=new.bin --repeat 2 --expect y=software.bin --tolerance 1e-5
done
expect_jobs 1 -i x=new.bin
# panvk fills a descriptor pool from its end, so the pool's padding would move the sets within it.
cp x.gro y.gro
expect_failure 1 'fixed-address, so it cannot be merged' grlink -o merged.gr x.gro y.gro

"$top_srcdir/tests/examples/demo/agree" "$gpu" perceptron=5

# The stream loads the size of a grid that a shader wrote.
values 1 512 0 1 >many.bin
capture --in x=many.bin --out y=out.bin -- indirect many.bin out.bin untimed
values 2 512 -4 4 >many.bin
VK_ICD_FILENAMES=$lavapipe indirect many.bin software.bin untimed
replay -i x=many.bin --repeat 2 --expect y=software.bin
