# One Makefile for the whole tree; each folder adds to these lists in its own Makemodule.am.
ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -D_GNU_SOURCE -I$(top_srcdir)/include -I$(top_builddir)/lib -I$(top_srcdir)/lib \
	-I$(top_srcdir) $(XML_CFLAGS) $(ELF_CFLAGS) $(YAML_CFLAGS) $(ZLIB_CFLAGS) \
	$(DEFLATE_CFLAGS) $(DRM_CFLAGS)
# Position-independent, since the model is also linked into a plugin for QEMU.
AM_CFLAGS = -std=c11 -ffp-contract=off -fPIC -fno-semantic-interposition \
	$(WARNING_CFLAGS) $(SANITIZER_FLAGS)
AM_LDFLAGS = $(SANITIZER_FLAGS)

bin_PROGRAMS =
bin_SCRIPTS =
noinst_PROGRAMS =
check_PROGRAMS =
EXTRA_PROGRAMS =
lib_LTLIBRARIES =
pkglib_LTLIBRARIES =
noinst_LIBRARIES =
include_HEADERS =
dist_man_MANS =
dist_pkgdata_DATA =
BUILT_SOURCES =
TESTS =
EXTRA_DIST = scripts docs LICENSE
CLEANFILES =
DISTCLEANFILES =
MAINTAINERCLEANFILES =

# What a board needs: the libraries, each after those that it uses, the ports and the commands.
include include/Makemodule.am
include lib/base/Makemodule.am
include lib/cli/Makemodule.am
include lib/commands/Makemodule.am
include lib/gr/Makemodule.am
include lib/gpu/Makemodule.am
include lib/model/Makemodule.am
include lib/drm/Makemodule.am
include lib/recording/Makemodule.am
include ports/model/Makemodule.am
include lib/replay/Makemodule.am
include lib/runner/Makemodule.am
include lib/diagnose/Makemodule.am
include ports/baremetal/Makemodule.am
include ports/drm/Makemodule.am
include ports/kmod/Makemodule.am
include ports/optee/Makemodule.am
include ports/service/Makemodule.am
include ports/uio/Makemodule.am
include ports/device/Makemodule.am
include python/Makemodule.am
include src/grcheck/Makemodule.am
include src/grclient/Makemodule.am
include src/grdrm/Makemodule.am
include src/grserve/Makemodule.am
include man/Makemodule.am
include packaging/Makemodule.am

if TOOLS
include lib/gles/Makemodule.am
include lib/analysis/Makemodule.am
include lib/capture/Makemodule.am
include lib/dump/Makemodule.am
include lib/link/Makemodule.am
include lib/patch/Makemodule.am
include lib/verify/Makemodule.am
include src/grdump/Makemodule.am
include src/grlink/Makemodule.am
include src/grpatch/Makemodule.am
include src/grrec-capture/Makemodule.am
include src/grrec-onnx/Makemodule.am
include src/grrun/Makemodule.am
include src/grverify/Makemodule.am
include examples/Makemodule.am
include examples/vulkan/Makemodule.am
endif

# The tests, which need the tools.
include tests/Makemodule.am
include tests/analysis/Makemodule.am
include tests/analysis/observe/Makemodule.am
include tests/bench/Makemodule.am
include tests/board/Makemodule.am
include tests/capture/Makemodule.am
include tests/capture/habits/Makemodule.am
include tests/capture/opencl/Makemodule.am
include tests/cli/Makemodule.am
include tests/diagnose/Makemodule.am
include tests/dump/Makemodule.am
include tests/examples/Makemodule.am
include tests/examples/demo/Makemodule.am
include tests/frontends/models/Makemodule.am
include tests/frontends/onnx/Makemodule.am
include tests/frontends/tflite/Makemodule.am
include tests/frontends/training/Makemodule.am
include tests/fuzz/Makemodule.am
include tests/gpu/Makemodule.am
include tests/gr/Makemodule.am
include tests/import/Makemodule.am
include tests/link/Makemodule.am
include tests/manual/Makemodule.am
include tests/model/Makemodule.am
include tests/model/bifrost/Makemodule.am
include tests/model/conformance/Makemodule.am
include tests/model/qpu/Makemodule.am
include tests/model/valhall/Makemodule.am
include tests/package/Makemodule.am
include tests/patch/Makemodule.am
include tests/ports/Makemodule.am
include tests/qemu/Makemodule.am
include tests/recording/Makemodule.am
include tests/replay/Makemodule.am
include tests/runner/Makemodule.am
include tests/verify/Makemodule.am
