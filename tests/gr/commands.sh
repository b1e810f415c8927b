#!/usr/bin/env bash
# The order of commands and the meaning of registers, where Linux's drivers or kbase say what they are.
# shellcheck source=tests/support/tools.bash
. "${top_srcdir:?}/tests/support/tools.bash"

containers=$top_srcdir/lib/diagnose/containers
grrun "$containers/bits.v3d-4.2.gr" --self-test --trace 2>&1 | grep -oE '(read|write) [A-Z_0-9]+' | uniq |
	paste -sd, >v3d.trace
expect_match 'write MMUC_CONTROL,read MMUC_CONTROL,write MMU_CTL,read MMU_CTL' v3d.trace
expect_match 'write CTL_INT_CLR,read CTL_L2TCACTL,write CTL_L2TCACTL' v3d.trace

# JOB_IRQ_JS_STATE shows a running job only once JOB_IRQ_CLEAR has been written, but JS_STATUS at once.
submit='<write register="JS1_HEAD_NEXT_LO" value="0x10000"/><write register="JS1_HEAD_NEXT_HI" value="0"/>'
submit+='<write register="JS1_AFFINITY_NEXT_LO" value="3"/><write register="JS1_CONFIG_NEXT" value="0x83300"/>'
submit+='<write register="JS1_COMMAND_NEXT" value="1"/>'
await='<wait register="JOB_IRQ_RAWSTAT" value="2" timeout-us="9000"/>'
printf 12345678 >in.bin

replay_with() { # actions in place of the job, grrun's options
	sed "/<run-job/,/<\/run-job/c $1" "$fixtures/v1/echo.xml" | grlink -O0 -o case.gr -
	grrun case.gr --retries 0 -i in=in.bin "${@:2}"
}

replay_with "$submit"'<read register="JS1_STATUS" value="8"/><read register="JOB_IRQ_JS_STATE" value="0"/><write register="JOB_IRQ_CLEAR" value="0"/><read register="JOB_IRQ_JS_STATE" value="2"/>'"$await"

# So a recording that takes the first job's interrupt for the end of the second is caught by JS_STATUS.
expect_failure 1 'JS1_STATUS.*\[diverged\]' replay_with "$submit$await$submit$await" --inject hang:at=2

# panfrost gives no submission more than half a second.
expect_failure 1 'did not end in the 500 ms' grrec-capture --gpu mali-g52 --run-only --inject hang -- \
	grdrm "$containers/bits.mali-g52.gr" --self-test
