# What the tests of frameworks, images and labels share.
# shellcheck shell=bash
# shellcheck source=tests/capture/common.bash
. "${top_srcdir:?}/tests/capture/common.bash"

PATH=$top_srcdir/tests/capture/opencl:$top_srcdir/tests/replay:$PATH
export PYTHONDONTWRITEBYTECODE=1
gpu=${GR_GPU:-mali-g52}

need_python() { # module...
	local module
	for module; do
		/usr/bin/python3 -c "import $module" 2>/dev/null || skip "Python's $module is not installed"
	done
}

numpy() { # statements
	/usr/bin/python3 -c "from numpy import *
$1"
}

need_opencl() {
	need_python numpy
	"$top_srcdir/scripts/mesa" --opencl --no-build >/dev/null 2>&1 ||
		skip "Mesa's OpenCL driver is not here; run scripts/mesa --opencl"
}

# Links x.gr, whose output y is its input x. The variables more_ports and more_actions add XML.
make_mirror() { # type, shape, XML inside the input's port
	cat >x.xml <<-END
		<recording gpu="$gpu">
		  <port name="x" type="$1" shape="$2" address="0x10000">${3-}</port>
		  <port name="y" role="output" type="$1" shape="$2" address="0x10000"/>
		  ${more_ports-}
		  <entry name="init"><map address="0x10000" size="0x10000" access="rw"/></entry>
		  <entry name="infer"><copy-in port="x"/><copy-out port="y"/>${more_actions-}</entry>
		</recording>
	END
	grlink -o x.gr x.xml
}
