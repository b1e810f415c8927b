#!/bin/bash
# A recorded program's own files may be .npy, of any order, byte order and width.
# shellcheck source=tests/capture/common.bash
. "${top_srcdir:?}/tests/capture/common.bash"

cat >program.py <<'END'
import subprocess, sys, numpy
x = numpy.load(sys.argv[1])
x.astype("<f4").tofile("x.raw")
subprocess.run(["client", "copy", "x.raw", "y.raw"], check=True)
numpy.save(sys.argv[2], numpy.fromfile("y.raw", "<f4").reshape(2, -1).astype(x.dtype, order="F"))
END

make_input() { # file, seed, type, order
	/usr/bin/python3 -c 'import sys, numpy
values = numpy.random.default_rng(int(sys.argv[2])).random((2, 8), "f4")
numpy.save(sys.argv[1], values.astype(sys.argv[3], order=sys.argv[4]))' "$@"
}

make_input new.npy 2 '<f4' C
run_only /usr/bin/python3 program.py new.npy expected.npy
for form in '<f4 C' '>f8 F'; do
	# shellcheck disable=SC2086 # a type and an order
	make_input in.npy 1 $form
	expect_quiet capture --trust-copies --in x=in.npy --out y=out.npy -- \
		/usr/bin/python3 program.py in.npy out.npy
	grdump x.gro >dump
	expect_match ' x float32\[2, 8\]' dump
	replay -i x=new.npy --expect y=expected.npy --tolerance 0
done

head -c -4 new.npy >in.npy
expect_failure 1 'in.npy: ' capture --in x=in.npy --out y=out.npy -- true
