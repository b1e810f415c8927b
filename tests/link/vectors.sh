#!/usr/bin/env bash
# Embedded test vectors.
# shellcheck source=tests/support/tools.bash
. "${top_srcdir:?}/tests/support/tools.bash"

good=$fixtures/v1/echo.xml
grlink -o none.gr "$good"
expect_failure 1 'holds no test vector' grrun --self-test none.gr

mkdir given
printf 12345678 >given/in.bin
grlink --strip --vector 7 --vector given -o two.gr "$good"
expect_equal self-test '2 test vectors passed' "$(grrun --self-test two.gr)"
grdump --xml two.gr >two.xml
grlink -O0 -o - two.xml | cmp - two.gr

# The job now writes zeros.
sed 's/07000000/03000000/' two.xml | grlink -O0 -o broken.gr -
expect_failure 1 "test vector 0: port 'out', byte 0: expected 0x[0-9a-f]+, got 0x0 " grrun --self-test broken.gr

printf 22345678 >given/out.bin
expect_failure 1 'test vector 0: .*expected 0x34333232, got 0x34333231' grlink --vector given -o out.gr "$good"
expect_absent out.gr
grlink --vector given --tolerance 1e-6 -o out.gr "$good"
expect_failure 1 'test vector 0' grrun --self-test out.gr
grrun --self-test --tolerance 1e-6 out.gr
expect_failure 1 'two.gr: cannot open: Not a directory' grlink --vector two.gr -o out.gr "$good"
expect_failure 1 'nowhere: cannot open' grlink --vector nowhere -o out.gr "$good"

# A large output that is mostly zeros is rounded, and the self-test sees no less for that. Its first
# float is the largest, and the second is far below what the rounded values hold.
sparse_output() { # two floats, as bytes
	cat <<-END
		<recording kind="object" gpu="mali-g31">
		  <port name="out" role="output" type="float32" shape="32768" address="0x10000"/>
		  <entry name="run">
		    <reset/>
		    <set-page-table format="lpae" config="0x0"/>
		    <map address="0x10000" size="0x20000" access="rw"/>
		    <upload><bytes address="0x10000">$1$2</bytes></upload>
		    <copy-out port="out"/>
		  </entry>
		</recording>
	END
}

sparse_output 0700803f 7f7f7f30 | grlink -O0 --vector 1 -o sparse.gr -
[ "$(stat -c %s sparse.gr)" -lt 4096 ] || fail "the output is stored whole"
grrun --self-test sparse.gr
grdump --xml sparse.gr >sparse.xml
grlink -O0 -o - sparse.xml | cmp - sparse.gr

giving() { # other bytes for those two floats
	sed "s/0700803f7f7f7f30/$1/" sparse.xml | grlink -O0 -o other.gr -
}

giving 0700803f7e7f7f30
expect_failure 1 "port 'out': expected the checksum" grrun --self-test other.gr
grrun --self-test --tolerance 1e-5 other.gr
# This is 1.5e-6 below the exact value, but only 0.7e-6 below the rounded one.
giving f5ff7f3f7f7f7f30
expect_failure 1 "port 'out', byte 0: " grrun --self-test --tolerance 1.4e-6 other.gr
grrun --self-test --tolerance 2e-6 other.gr
giving 0700803f0000c07f
expect_failure 1 "port 'out', byte 4: " grrun --self-test --tolerance 1 other.gr
sed 's/type="float32"/type="int32"/' sparse.xml >whole.xml
expect_failure 1 'a value does not fit its port' grlink -o other.gr whole.xml
