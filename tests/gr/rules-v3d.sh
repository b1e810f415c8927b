#!/usr/bin/env bash
# Each of the verifier's rules for V3D, tripped alone by one change to a good file.
# shellcheck source=tests/support/v3d.bash
. "${top_srcdir:?}/tests/support/v3d.bash"

grverify "$good"

trips() { # rule, pattern, sed script
	expect_rule "$good" "$@"
	# grlink runs the same code, so the slower build need not.
	[ -n "$SANITIZER_FLAGS" ] || expect_failure 1 "\\[$1\\]$" grlink -o bad.gr bad.xml
	expect_absent bad.gr
}

write() { # register, value
	echo "<write register=\"$1\" value=\"$2\"/>"
}

# All that could turn the MMU off, lead around it, or hide its faults.
for register in MMU_CTL MMU_PT_PA_BASE MMU_ILLEGAL_ADDR MMU_BYPASS_START MMU_BYPASS_END MMU_ADDR_CAP \
	MMU_SHOOT_DOWN MMUC_CONTROL GMP_CFG GMP_TABLE_ADDR HUB_AXICFG HUB_INT_MSK_SET CTL_INT_MSK_SET \
	CTL_L2TFLEND BRIDGE_SW_INIT_0 BRIDGE_SW_INIT_1; do
	trips register-illegal "$register belongs to the nano driver" "$(first infer "$(write $register 0)")"
done
trips register-illegal 'MMU_PT_PA_BASE belongs' "$(first infer '<read register="MMU_PT_PA_BASE" value="0" mask="0"/>')"
trips register-illegal 'may not write CTL_INT_SET' "$(first infer "$(write CTL_INT_SET 0x80)")"
trips register-illegal 'may not write CTL_IDENT0' "$(first infer "$(write CTL_IDENT0 1)")"
trips register-illegal 'part of CTL_L2TCACTL' "$(first infer '<write register="CTL_L2TCACTL" value="1" mask="1"/>')"
trips register-illegal "no register 'AS0_TRANSTAB_LO'" "$(first infer "$(write AS0_TRANSTAB_LO 0)")"
trips value-illegal 'HUB_INT_CLR' "$(first infer "$(write HUB_INT_CLR 0x10)")"
trips value-illegal 'CTL_L2TCACTL' "$(first infer "$(write CTL_L2TCACTL 3)")"
trips value-illegal '0x4000110 .* CSD_QUEUED_CFG3' 's/cfg3="0x110"/cfg3="0x4000110"/'
trips value-illegal 'CSD_QUEUED_CFG6' 's/uniforms="0x40000"/uniforms="0x40002"/'
trips value-illegal 'CSD_QUEUED_CFG4' "$(first infer '<read register="CSD_STATUS" value="0" mask="0" use="save"/><write register="CSD_QUEUED_CFG4" value="0" from="saved"/>')"
trips page-table-illegal 'configuration 0x1' 's/config="0x0"/config="0x1"/'

rest=$(for n in 1 2 3 4; do write CSD_QUEUED_CFG$n 1; done | tr -d '\n')$(write CSD_QUEUED_CFG6 0)
submit=$rest$(write CSD_QUEUED_CFG5 0x20000)$(write CSD_QUEUED_CFG0 1)
trips order 'page tables are set' '/<set-page-table/d'
trips order 'only once' '/<set-page-table/p'
# With the MMU off, any of these would reach physical memory.
for register in CLE_CT0QEA CLE_CT1QEA TFU_ICFG CTL_L2TCACTL; do
	trips order 'page tables are set' "/<reset/a $(write $register 1)"
done
trips order 'page tables are set' "/<reset/a $submit"
trips order 'all its registers are written' "$(first infer "$rest$(write CSD_QUEUED_CFG0 1)")"
trips order 'while a job is running' "$(first infer "$submit$submit")"
trips order 'while a job is running' "$(first infer "$submit$(write CLE_CT1QEA 1)")"
trips order 'while a job is running' "$(first infer "$submit")"
trips order 'not started' "$(first infer '<wait-interrupt line="gpu" timeout-us="1"/><end-interrupt/>')"
trips order "entry 'infer': an entry must end" '/<copy-out/a <reset/>'
trips job-unmapped '0x21000' 's/code="0x20000"/code="0x21005"/'
trips job-unmapped '0x41000' 's/uniforms="0x40000"/uniforms="0x41000"/'
trips job-unmapped '0x50000' "$(first infer "$(write CSD_QUEUED_CFG5 0x50000)")"
trips job-unmapped '0x50000' "$(first infer "$(write CLE_CT0QBA 0x50000)")"
trips data-unmapped '0x21000 is not' "$(first infer '<fill address="0x20fff" size="0x2"/>')"
trips port-unmapped "port 'out'" 's/shape="128" address="0xa0000"/shape="2000" address="0xa0000"/'
trips map-range '0xfffff000.*32 bits' "$(first init '<map address="0xfffff000" size="0x2000" access="rw"/>')"
trips map-write-execute 'mapping at 0x20000' '/<map address="0x20000"/s/"r"/"rwx"/'
trips wait-unbounded 'may wait' 's/timeout-us="500000"/timeout-us="0"/'
trips malformed 'relocation at 0x2' 's/relocation place="1"/relocation place="2"/'

# A job takes its own family's operands.
sed 's/<run-job /&head="0x20000" /' "$good" >bad.xml
expect_failure 1 "a job of v3d-4.2 has no attribute 'head'" grverify bad.xml
sed 's/ cfg4="0x7"//' "$good" >bad.xml
expect_failure 1 "needs the attribute 'cfg4'" grverify bad.xml
sed 's/<run-job /&cfg0="1" /' "$fixtures/v1/echo.xml" >bad.xml
expect_failure 1 "a job of mali-g52 has no attribute 'cfg0'" grverify bad.xml

# The cap counts the whole page table, and the scratch page.
grlink -o good.gr "$good"
grverify --max-gpu-mem 4124K good.gr
expect_failure 1 '\[memory-cap\]$' grverify --max-gpu-mem 4120K good.gr
expect_failure 1 'another kind of GPU.*\[gpu-mismatch\]$' grverify --gpu mali-g52 good.gr
expect_failure 1 'another kind of GPU.*\[gpu-mismatch\]$' grrun --gpu mali-g52 good.gr
