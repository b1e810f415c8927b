# One Makefile for the whole tree; each folder adds to these lists in its own Makemodule.am.
ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -D_GNU_SOURCE -I$(top_builddir)/lib -I$(top_srcdir)/lib -I$(top_srcdir)/lib/gr \
	-I$(top_srcdir) $(XML_CFLAGS) $(ELF_CFLAGS) $(YAML_CFLAGS) $(ZLIB_CFLAGS)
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

include lib/cli/Makemodule.am
include lib/gles/Makemodule.am
include lib/gpu/Makemodule.am
include lib/gpu/mali/isa.am
include lib/gpu/mali/retarget.am
include lib/gpu/v3d/qpu.am
include lib/model/mali/executor.am
include lib/model/v3d/executor.am
include lib/gr/Makemodule.am
include lib/model/Makemodule.am
include lib/recording/Makemodule.am
include lib/tensor/Makemodule.am
include ports/model/Makemodule.am
include lib/analysis/Makemodule.am
include lib/drm/Makemodule.am
include src/grrec-capture/Makemodule.am
include src/grrec-capture/kbase/Makemodule.am
include src/grrec-onnx/Makemodule.am
include src/grrec-capture/ftrace/Makemodule.am
include src/grdump/Makemodule.am
include src/grlink/Makemodule.am
include src/grpatch/Makemodule.am
include src/grrun/Makemodule.am
include src/grverify/Makemodule.am
include man/Makemodule.am
include bench/Makemodule.am
include tests/Makemodule.am
include tests/core/Makemodule.am
include examples/Makemodule.am
include tests/examples/Makemodule.am
include tests/capture/Makemodule.am
include tests/habits/Makemodule.am
include tests/conformance/Makemodule.am
include tests/observe/Makemodule.am
include tests/patch/Makemodule.am
include tests/shader/Makemodule.am
include tests/qpu/Makemodule.am
include tests/v3d/Makemodule.am
include tests/demo/Makemodule.am
include examples/vulkan/Makemodule.am
include ports/drm/Makemodule.am
include tests/drm/Makemodule.am
include ports/linux/Makemodule.am
include tests/frameworks/Makemodule.am
include tests/onnx/Makemodule.am
include tests/tflite/Makemodule.am
include tests/models/Makemodule.am
include board/Makemodule.am
include ports/baremetal/Makemodule.am
include ports/optee/Makemodule.am
include tests/fuzz/Makemodule.am
include tests/analysis/Makemodule.am
include tests/gate/Makemodule.am
include tests/trust/Makemodule.am
include tests/dump/Makemodule.am
include tests/package/Makemodule.am
include tests/manual/Makemodule.am
include packaging/Makemodule.am
