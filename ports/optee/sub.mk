# Adds libgr and its pseudo-TA to OP-TEE's core. docs/guide/optee.md says how to use it.
gpureplay-root := $(abspath $(sub-dir)/../..)

$(foreach setting,BUILD KEY REGISTERS, \
	$(if $(CFG_GPUREPLAY_$(setting)),,$(error set CFG_GPUREPLAY_$(setting))))
CFG_GPUREPLAY_CONTAINER_SIZE ?= 0x200000
CFG_GPUREPLAY_MEMORY_SIZE ?= 0xa00000

srcs-y += platform.c pta.c
srcs_ext_base-y := $(gpureplay-root)
srcs_ext-y += ports/service/session.c \
	$(patsubst $(gpureplay-root)/%,%,\
		$(wildcard $(gpureplay-root)/lib/gr/*.c $(gpureplay-root)/lib/gr/*/*.c))
incdirs-y += . include
incdirs_ext-y += $(gpureplay-root) $(gpureplay-root)/include $(gpureplay-root)/lib \
	$(CFG_GPUREPLAY_BUILD)/lib
cflags-y += -std=gnu11 -Wno-declaration-after-statement -Wno-switch-default -Wno-cast-align \
	-Wno-aggregate-return

# An Ed25519 public key in DER is a fixed header, and then the key's 32 bytes.
gpureplay-key := $(sub-dir-out)/key.c
gensrcs-y += gpureplay_key
produce-gpureplay_key = key.c
depends-gpureplay_key = $(CFG_GPUREPLAY_KEY)
recipe-gpureplay_key = openssl pkey -pubin -in $(CFG_GPUREPLAY_KEY) -outform DER | \
	od -An -v -tx1 | tr -d '\n' | sed -n 's/^ 30 2a 30 05 06 03 2b 65 70 03 21 00//p' | \
	sed 's/ \(..\)/0x\1,/g; s/.*/const unsigned char gpureplay_public_key[] = { & };/' | \
	grep . >$(gpureplay-key).new && mv $(gpureplay-key).new $(gpureplay-key) || \
	{ echo "$(CFG_GPUREPLAY_KEY): not an Ed25519 public key in PEM" >&2; false; }
