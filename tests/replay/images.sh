#!/bin/bash
# grrun reads images into ports, scaled as the container says.
# shellcheck source=tests/support/tensors.bash
. "${top_srcdir:?}/tests/support/tensors.bash"
need_python numpy PIL
need_command jq
pictures.py

expect_becomes() { # image, tensor
	grrun x.gr -i x="$1" -O y=actual.bin
	cmp "$2" actual.bin || fail "$1 did not become $2"
}

make_mirror float32 '1 3 4 6'
cp rgb.png RGB.PNG
for image in rgb*.p?? RGB.PNG; do
	expect_becomes "$image" chw.bin
done
expect_becomes - chw.bin <rgb.png
expect_becomes grey.png grey-as-colour.bin

# Raw bytes stay raw, whatever they are called or start with.
cp chw.bin raw.png
expect_becomes raw.png chw.bin
{ cat rgb.ppm && head -c 288 /dev/zero; } >padded
head -c 288 padded >lookalike.bin
expect_becomes lookalike.bin lookalike.bin

refuses() { # image, pattern
	expect_failure 1 "^grrun: $1: .*$2" grrun x.gr -i x="$1" -O y=refused.bin
	[ ! -e refused.bin ] || fail "$1: an output was written"
}
refuses ramp.png "it is 12x8, but port 'x' takes 6x4"
refuses huge.png 'it is 900000x900000'
for size in 8 20 50 $(($(wc -c <rgb.png) - 1)); do
	head -c "$size" rgb.png >cut.png
	refuses cut.png truncated
done
cp rgb.png flipped.png
printf 'XX' | dd of=flipped.png bs=1 seek=60 conv=notrunc status=none
refuses flipped.png 'damaged'
printf GIF89a >other.jpg
refuses other.jpg 'not a JPEG, PNG, PPM or PGM image'
for size in 3 30 300 $(($(wc -c <photo-1.jpg) - 5)); do
	head -c "$size" photo-1.jpg >cut.jpg
	refuses cut.jpg 'truncated'
	expect_equal "lines about $size bytes" 1 "$(wc -l <stderr)"
done
{ head -c -12 photo-1.jpg && printf '\377\331'; } >short.jpg
refuses short.jpg 'damaged'
refuses scans.jpg 'more than 500 scans'
refuses cmyk.jpg 'neither grey nor RGB'
while IFS='|' read -r text pattern; do
	printf %s "$text" >bad.ppm
	refuses bad.ppm "$pattern"
done <<'END'
P6 6 4 255 abc|truncated
P6 6 4 255|truncated
P6 6 # no more|truncated
P6 -6 4 255 abc|junk
P6 99999999999999999999 4 255 abc|too large
P6 0 4 255 abc|[Ww]idth is zero|it is 0x4
P5 1 1 0 a|maxval
P5 1 1 9 a|maxval
P2 1 1 9 10|maxval
END

# The scaling goes from a manifest into the container, and survives the other tools.
cat >x.yaml <<'END'
ports:
  - name: x
    image: {order: BGR, scale: 0.5, mean: [1, 2, 3], std: 4}
END
grlink -m x.yaml --strip -o x.gr x.xml
expect_becomes rgb.png scaled.bin
expect_equal "the description" '["bgr",0.5,[1,2,3],[4,4,4]]' \
	"$(grdump --json --ports x.gr | jq -c '.ports[0].image | [.order, .scale, .mean, .std]')"
grdump --xml x.gr | grlink -O0 -o again.gr -
cmp x.gr again.gr || fail "XML lost the scaling"
grpatch --to mali-g31 -o x.gr again.gr
expect_becomes rgb.png scaled.bin

refuses_manifest() { # port's keys, pattern
	echo "ports: [{$1}]" >bad.yaml
	expect_failure 1 "bad.yaml:1: .*$2" grlink -m bad.yaml -o bad.gr x.xml
}
refuses_manifest 'name: x, image: {std: 0}' "std can't be 0"
refuses_manifest 'name: x, image: {mean: [1, 2]}' 'one for each of three'
refuses_manifest 'name: x, image: {layout: hwc}' "not an image's"
refuses_manifest 'name: x, image: {colour: red}' colour
refuses_manifest 'name: w, image: {}' "there is no port 'w'"
expect_failure 1 "'mean' takes one number" make_mirror float32 '4 6' '<image mean="1 2"/>'
expect_failure 1 'must be finite' make_mirror float32 '4 6' '<image scale="NaN"/>'

make_mirror float32 '1 4 6 3'
expect_becomes rgb.png hwc.bin
make_mirror uint8 '4 6 3'
expect_becomes rgb-deep.png hwc-bytes.bin
echo 'ports: [{name: x, image: {resize: true}}]' | grlink -m - -o x.gr x.xml
expect_becomes rgb.png hwc-bytes.bin
make_mirror uint8 '1 4 6 3' '<image layout="hwc" resize="true"/>'
expect_becomes rgb.png hwc-bytes.bin
for image in photo-*.jpg; do
	expect_becomes "$image" "${image%.jpg}.bytes"
done
expect_becomes - photo-6.bytes <photo-6.jpg
expect_becomes large.jpg <(head -c 72 large.bytes)
for shape in 24 '1 24' '4 6' '1 1 4 6'; do
	make_mirror float32 "$shape"
	expect_becomes grey.pgm grey.bin
done
grrun x.gr -i x=rgb.png --expect luma.bin --tolerance 1e-6
make_mirror float32 '4 6' '<image resize="true"/>'
grrun x.gr -i x=ramp.png --expect ramp.bin --tolerance 1e-6 2>stderr
expect_match 'ramp.png: resized from 12x8 to 6x4' stderr
make_mirror float32 '2 4 6'
refuses rgb.png "it is a 6x4 image, but port 'x' takes float32\[2, 4, 6\]"
