#!/usr/bin/env bash
# Every element type and odd sizes go through .npy files; NaNs and infinities compare sensibly.
# shellcheck source=tests/support/tools.bash
. "${top_srcdir:?}/tests/support/tools.bash"

/usr/bin/python3 -c 'import numpy' 2>/dev/null || skip "python3-numpy is not installed"

numpy() { # statements
	/usr/bin/python3 -c "from numpy import *; $1"
}

link_echo() { # type, shape, options of grlink
	grlink "${@:3}" -o echo.gr - <<-END
		<recording gpu="mali-g52">
		<map address="0x10000" size="0x1000" access="rw"/>
		<port name="in" role="input" type="$1" shape="$2" address="0x10001"/>
		<port name="out" role="output" type="$1" shape="$2" address="0x10001"/>
		<entry name="run"><copy-in port="in"/><copy-out port="out"/></entry>
		</recording>
	END
}

types=(bool float16 float32 {,u}int{8,16,32,64})
numpy "[save(f'{name}-{size}', array([-1, 0, 3] if size else -1).astype(name))
	for name in '${types[*]}'.split() for size in ('', '3')]"
for type in "${types[@]}"; do
	for shape in '' 3; do
		link_echo "$type" "$shape" --vector 1
		grrun echo.gr -i in="$type-$shape.npy" -O out=out.npy
		cmp "$type-$shape.npy" out.npy
		grrun --self-test echo.gr
		grdump --ports echo.gr >ports
		expect_match "$type\[$shape\]" ports
		grdump --xml echo.gr | grlink -O0 -o - - | cmp - echo.gr
	done
done

link_echo bool 3
expect_failure 1 "element 1 is 2, but port 'in' is bool" grrun echo.gr -i in=<(printf '\1\2\0')
expect_failure 1 "element 0 is 255, which port 'in' can't hold as bool" grrun echo.gr -i in=uint8-3.npy

numpy "save('given', float32([nan, inf, 1])); save('other-nan', float32([-nan, inf, 1]))
save('near', float32([nan, inf, 1.0001])); save('far', float32([nan, inf, 2]))
save('negative', float32([nan, -inf, 1])); save('finite', float32([nan, 3e38, 1]))
save('number', float32([0, inf, 1]))"
link_echo float32 3
grrun echo.gr -i in=given.npy --expect other-nan.npy
grrun echo.gr -i in=given.npy --expect near.npy --tolerance 1e-3
for file in far negative finite number; do
	expect_failure 1 "port 'out', byte" grrun echo.gr -i in=given.npy --expect $file.npy --tolerance 0.1
done
link_echo bytes 12
expect_failure 1 "port 'out', byte 0" grrun echo.gr -i in=given.npy --expect other-nan.npy
