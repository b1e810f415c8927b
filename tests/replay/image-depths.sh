#!/bin/bash
# Images go into integer ports whole or not at all, resize as in Pillow, and come out as PNG.
# shellcheck source=tests/support/tensors.bash
. "${top_srcdir:?}/tests/support/tensors.bash"
need_python numpy PIL

pillow() { # statements
	numpy "from PIL import Image
$1"
}

expect_elements() { # type, image, elements, XML inside the port
	make_mirror "$1" '2 2' "${4-}"
	grrun x.gr -i x="$2" -O y=y.npy
	expect_equal "$2 as $1" "$3" "$(numpy "print(*load('y.npy').astype(int).flat)")"
}

refuses() { # type, image, pattern, XML inside the port
	make_mirror "$1" '2 2' "${4-}"
	expect_failure 1 "^grrun: $2: .*$3" grrun x.gr -i x="$2"
}

pillow "
for name, samples in dict(shallow=uint8([0, 127, 128, 255]), deep=uint16([1000, 1001, 40000, 65535]),
                          white=uint8([0, 255, 255, 0]), ones=uint8([0, 1, 1, 0])).items():
    Image.fromarray(samples.reshape(2, 2)).save(name + '.png')"
echo 'P2 2 2 4095 0 1 2 4095' >twelve.pgm
expect_elements int8 shallow.png '-128 -1 0 127'
expect_elements int8 shallow.png '-128 -1 0 127' '<image resize="true"/>'
expect_elements int8 shallow.png '-128 -1 1 127' '<image mean="127.5"/>'
expect_elements uint16 shallow.png '0 127 128 255'
expect_elements uint16 deep.png '1000 1001 40000 65535' '<image resize="true"/>'
expect_elements int32 deep.png '1000 1001 40000 65535'
expect_elements int16 twelve.pgm '0 1 2 4095'
expect_elements bool white.png '0 1 1 0'
expect_elements bool ones.png '0 1 1 0'
refuses int16 deep.png "the pixel at 0, 1 becomes 40000, which port 'x' can't hold as int16"
refuses uint8 deep.png 'the sample 40000 of 65535.*8 bits'
refuses bool shallow.png 'black and white'
refuses uint8 shallow.png 'becomes 256' '<image scale="2"/>'
refuses float16 shallow.png 'becomes 127000' '<image scale="1000"/>'

for sizes in 37,23,8,5 5,4,17,9 64,3,1,1 9,40,9,7 1,1,3,2; do
	IFS=, read -r width height new_width new_height <<<"$sizes"
	pillow "
a = random.default_rng(1).integers(0, 256, ($height, $width), uint8)
Image.fromarray(a).save('noise.png')
save('want', Image.fromarray(float32(a / 255)).resize(($new_width, $new_height), Image.BILINEAR))"
	make_mirror float32 "1 $new_height $new_width" '<image resize="true"/>'
	grrun x.gr -i x=noise.png --expect want.npy --tolerance 1e-6
done

for case in uint8=shallow int8=shallow float32=shallow uint16=deep bool=white; do
	make_mirror "${case%=*}" '2 2'
	grrun x.gr -i x="${case#*=}.png" -O y=out.PNG
	pillow "assert array_equal(Image.open('out.PNG'), Image.open('${case#*=}.png'))"
done
numpy "a = arange(24, dtype='u1').reshape(3, 2, 4); save('planes', a); save('scaled', a / 22)"
make_mirror uint8 '1 3 2 4'
grrun x.gr -i x=planes.npy -O y=out.png
pillow "assert array_equal(Image.open('out.png'), load('planes.npy').transpose(1, 2, 0))"
make_mirror float32 '3 2 4'
expect_failure 1 "never.png: port 'y' has 1.04545 at 3, 1" grrun x.gr -i x=scaled.npy -O y=never.png
make_mirror float32 24
expect_failure 1 'never.png: .*to be an image' grrun x.gr -i x=scaled.npy -O y=never.png
[ ! -e never.png ] || fail "an output was written"
