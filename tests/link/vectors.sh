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
