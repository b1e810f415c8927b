#!/bin/bash
# The Python binding on the model, the stock drivers' interfaces and the daemon.
# shellcheck source=tests/ports/drm.bash
. "${top_srcdir:?}/tests/ports/drm.bash"
use_binding
PATH=$top_builddir/tests/ports:$PATH

binding=(/usr/bin/python3 "$top_srcdir/tests/ports/binding.py")
noise 7 4140 weights.bin
for trace in classify classify-v3d; do
	grrec-capture --from raw "$top_srcdir/examples/traces/$trace" -o $trace.gro
done
for run in 'mali-g52 classify classify-v3d' 'v3d-4.2 classify-v3d classify'; do
	read -r gpu ours other <<<"$run"
	grlink -o net.gr "$ours.gro"
	grlink -o other.gr "$other.gro"
	for number in 0 1; do
		noise $number 784 image$number.bin
		grrun net.gr -i weights=weights.bin -i image=image$number.bin -O probabilities=expected$number.bin
	done
	"${binding[@]}" "model:$gpu"
	run_only "${binding[@]}" drm
done

model_server "$gpu" socket &
server=$!
trap 'kill $server; rm -rf "$scratch"' EXIT
until [ -S socket ]; do kill -0 $server && sleep 0.05; done
"${binding[@]}" daemon:socket
