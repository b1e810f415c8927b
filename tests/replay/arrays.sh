#!/bin/bash
# NumPy's files of every layout go in and out, and a value that does not fit is refused.
# shellcheck source=tests/support/tensors.bash
. "${top_srcdir:?}/tests/support/tensors.bash"
need_python numpy

refuses() { # file, pattern
	expect_failure 1 "^grrun: $1: .*$2" grrun x.gr -i x="$1"
}

numpy "from numpy.lib.format import write_array
a = arange(24).reshape(2, 3, 4)
a.astype('f4').tofile('want.bin')
for code in 'f2 f4 f8 i1 i2 i4 i8 u1 u2 u4 u8'.split():
    save(f'fits-{code}', a.astype(code))
    save(f'fits-{code}-turned', asfortranarray(a.astype('>' + code)))
with open('fits-version-3.npy', 'wb') as file:
    write_array(file, a.astype('f4'), (3, 0))
savez('fits-one', a); savez_compressed('fits-named', other=a + 1, x=asfortranarray(a), y=a)
savez('unnamed', a, a); savez('huge', zeros(1 << 20)); save('transposed', a.T)
save('complex', a * 1j); save('text', a.astype('U2')); save('fewer', a[0])
save('overflow', a * 1e38); save('inexact', a + 2**24)"
make_mirror float32 '2 3 4'
for file in fits-*; do
	grrun x.gr -i x="$file" --expect want.bin
	grrun x.gr -i x=- --expect want.bin <"$file"
	grrun x.gr -i x=want.bin --expect "$file"
done
refuses unnamed.npz "2 arrays, such as 'arr_0', but none named 'x'"
refuses huge.npz 'far more than the port takes'
refuses transposed.npy 'its shape is \(4, 3, 2\).*transpose'
refuses fewer.npy 'its shape is \(3, 4\)'
refuses complex.npy "'<c16'"
refuses text.npy "'<U2'"
refuses overflow.npy "element 4 is 4e\+38, which port 'x' can't hold as float32"
refuses inexact.npy 'element 1 is 16777217'
for file in fits-f8.npy fits-one.npz; do
	head -c -9 $file >"cut-$file"
	refuses "cut-$file" truncated
done
cat fits-f4.npy fits-f4.npy >two.npy
refuses two.npy 'bytes follow its array'
printf X | dd of=fits-one.npz bs=1 seek=200 conv=notrunc status=none
refuses fits-one.npz damaged

# An output is what its name says, in any letter case, and is the same on every run.
grrun x.gr -i x=want.bin -O y=out.NPZ
grrun x.gr -i x=out.NPZ -O y=again.npz
cmp out.NPZ again.npz
expect_equal 'the archive' 'y float32 (2, 3, 4) 276.0' \
	"$(numpy "(name, a), = load('out.NPZ').items(); print(name, a.dtype, a.shape, a.sum())")"
for file in out.jpg out.JPEG out.csv out.npy.gz; do
	expect_failure 1 "$file: cannot write this kind" grrun x.gr -i x=want.bin -O y=$file --trace
	! grep 'action [0-9]' stderr || fail "$file was refused only after the run"
	[ ! -e $file ] || fail "$file was written"
done

# Integers convert up to the very ends of the port's type.
for type in {,u}int{8,16,32}; do
	numpy "ends = array([iinfo('$type').min, iinfo('$type').max]); ends.astype('$type').tofile('want.bin')
save('ends', ends); save('whole', ends.astype('f8')); save('low', ends - 1); save('high', ends + 1)"
	make_mirror "$type" 2
	grrun x.gr -i x=ends.npy --expect want.bin
	grrun x.gr -i x=whole.npy --expect want.bin
	refuses low.npy "element 0 is .* as $type"
	refuses high.npy "element 1 is .* as $type"
done
numpy "save('top', uint64([2**63 - 1, 2**63])); save('half', [1, 0.5]); save('nan', [1, nan])"
make_mirror int64 2
refuses top.npy 'element 1 is 9223372036854775808'
refuses half.npy 'element 1 is 0.5'
refuses nan.npy 'element 1 is nan'

# The first value is just past a tie, which rounding by way of float32 would lose.
numpy "a = array([1 + 2**-11 + 2**-40, -0.0, inf, 1e-7]); save('wide', a); a.astype('f2').tofile('want.bin')"
make_mirror float16 4
grrun x.gr -i x=wide.npy --expect want.bin

# This array's file is just as long as the port, so only a name can say what it is.
numpy "save('same', arange(64, dtype='f2')); arange(64, dtype='f4').tofile('want.bin')"
make_mirror float32 64
cp same.npy same.bin
grrun x.gr -i x=same.npy --expect want.bin
grrun x.gr -i x=same.bin -O y=- | cmp - same.bin
expect_failure 1 'both as raw bytes and as a NumPy file' grrun x.gr -i x=- <same.npy
{ head -c 20 same.npy && head -c 236 want.bin; } >lookalike
grrun x.gr -i x=- -O y=- <lookalike >echoed
cmp lookalike echoed
