#!/usr/bin/env bash
# A manifest names a kbase trace's ports, and splits and fuses its entries.
# shellcheck source=tests/support/tools.bash
. "${top_srcdir:?}/tests/support/tools.bash"

import_mnist
good=$fixtures/v1/mnist.yaml
grlink -o plain.gr mnist.gro
grrun plain.gr --input-dir in -O sync10=plain.bin

# The trace keeps the image at a stride of 8 bytes. With the manifest, the caller does not.
cp -r in named && rm named/sync09.bin
/usr/bin/python3 -c 'import numpy; numpy.save("named/image.npy", numpy.fromfile("in/sync09.bin", "f4")[::2].reshape(28, 28))'
grrec-capture --from kbase "$traces/mnist" -m "$good" -o named.gro
grlink -m "$good" -o named.gr named.gro
expect_equal entries 'init 5 features 14 head 1' \
	"$(grdump --json -s named.gr | jq -r '[.entries[] | .name, .job_count] | join(" ")')"
grrun named.gr --input-dir named -O scores=named.bin
cmp named.bin <(head -c 40 plain.bin)
grrun named.gr --input-dir named --entry features --entry features --entry head -O scores=named.bin
cmp named.bin <(head -c 40 plain.bin)

grlink -m "$good" -o split.gr mnist.gro
grrun split.gr --input-dir in --repeat 2 -O sync10=split.bin
cmp split.bin plain.bin

same() { # the manifest is on standard input
	grrec-capture --from kbase "$traces/mnist" -m - -o - | cmp - named.gro
}

same < <(sed 's/$/\r/' "$good")
same < <(printf '\xef\xbb\xbf' && sed G "$good")
same < <(sed 's/float32/Float32/; s/^gpu: .*/GPU: MALI-G71/' "$good")
: >empty.yaml
grrec-capture --from kbase "$traces/mnist" -m empty.yaml -o - | cmp - mnist.gro

refused() { # pattern, sed script
	sed "$2" "$good" >bad.yaml
	expect_failure 1 "^grrec-capture: bad.yaml:$1" grrec-capture --from kbase "$traces/mnist" -m bad.yaml -o out.gro
	expect_absent out.gro
}

refused "4: 'shap' is not known here" 's/shape: \[28/shap: [28/'
refused "5: port 'scores' spans 400 bytes, but sync10 has 64" 's/\[10\]/[100]/'
refused "5: .*from 0 to 10" 's/sync: 10/sync: 11/'
refused '5: sync range 9 is already named on line 4' 's/sync: 10/sync: 9/'
refused '4: give one stride' 's/\[224, 8\]/[8]/'
refused '8: there is no job 23' 's/job: 19/job: 23/'
refused "8: job 2 is in 'init'" 's/job: 19/job: 2/'
refused ' it names mali-g52, but the trace is from mali-g71' 's/g71/g52/'
refused '1: this release reads manifests up to version 1' 's/version: 1/version: 2/'
refused "3: 'gpu' is already given on line 2" 2p
refused '5: aliases are not accepted' '4s/float32/\&t float32/; 5s/float32/*t/'
refused '5: not valid YAML: .*flow mapping from line 4' '4s/}$//'
refused '4: not valid YAML: .*indent with spaces, not tabs' '4s/^  /\t/'
