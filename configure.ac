AC_PREREQ([2.69])
AC_INIT([GPUReplay], [0.2.0], [], [gpureplay])
AC_CONFIG_SRCDIR([lib/base/diag.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar dist-xz no-dist-gzip -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
: ${AR_FLAGS=cr} ${ARFLAGS=cr}
AC_SUBST([ARFLAGS])
AM_PROG_AR
LT_INIT
AM_CONDITIONAL([SHARED], [test "$enable_shared" = yes])
AC_SYS_LARGEFILE

AC_ARG_VAR([CC_FOR_BUILD], [C compiler for the table generators, which run during the build])
AS_IF([test -z "$CC_FOR_BUILD"],
      [AS_IF([test "$cross_compiling" = yes], [CC_FOR_BUILD=cc], [CC_FOR_BUILD=$CC])])

AC_ARG_ENABLE([tools],
	      [AS_HELP_STRING([--disable-tools], [build only the libraries and the commands for a board])],
	      [], [enable_tools=yes])
AM_CONDITIONAL([TOOLS], [test "$enable_tools" = yes])

PKG_CHECK_MODULES([ELF], [libelf])
PKG_CHECK_MODULES([ZLIB], [zlib])
PKG_CHECK_MODULES([DEFLATE], [libdeflate])
AS_IF([test "$enable_tools" = yes], [
PKG_CHECK_MODULES([XML], [libxml-2.0])
PKG_CHECK_MODULES([YAML], [yaml-0.1])
PKG_CHECK_MODULES([SODIUM], [libsodium])
PKG_CHECK_MODULES([SECCOMP], [libseccomp >= 2.5])])

AC_ARG_WITH([codecs],
	    [AS_HELP_STRING([--with-codecs], [read and write images and .npz files, even with --disable-tools])],
	    [], [with_codecs=$enable_tools])
AS_IF([test "$with_codecs" = yes], [
PKG_CHECK_MODULES([IMAGE], [spng libturbojpeg libexif netpbm zimg])
PKG_CHECK_MODULES([ZIP], [minizip])
have_codecs=1], [test "$enable_tools" = yes], [AC_MSG_ERROR([--without-codecs needs --disable-tools])],
[have_codecs=0])
AC_DEFINE_UNQUOTED([HAVE_CODECS], [$have_codecs], [Whether images and .npz files are read and written.])
AM_CONDITIONAL([CODECS], [test "$with_codecs" = yes])

PKG_CHECK_MODULES([CHECK], [check], [have_check=yes], [have_check=no])
AM_CONDITIONAL([HAVE_CHECK], [test "$have_check" = yes])
PKG_CHECK_MODULES([GLES], [egl glesv2], [have_gles=yes], [have_gles=no])
AM_CONDITIONAL([HAVE_GLES], [test "$have_gles" = yes])
PKG_CHECK_MODULES([VULKAN], [vulkan], [have_vulkan=$have_gles], [have_vulkan=no])
AC_CHECK_PROG([GLSLANG], [glslangValidator], [glslangValidator])
AM_CONDITIONAL([HAVE_VULKAN], [test "$have_vulkan" = yes && test -n "$GLSLANG"])

# The kernel's DRM headers are the same for every architecture, so a cross package's will do.
AC_ARG_WITH([drm-headers],
	    [AS_HELP_STRING([--with-drm-headers=DIR],
			    [folder with Linux's drm.h, panfrost_drm.h and v3d_drm.h])])
AC_MSG_CHECKING([for the kernel's DRM headers])
AS_IF([test -z "$with_drm_headers"],
      [with_drm_headers="$PKG_CONFIG_SYSROOT_DIR/usr/include/drm /usr/*-linux-gnu/include/drm"])
DRM_CFLAGS=
for folder in $with_drm_headers; do
	if test -f "$folder/drm.h" && test -f "$folder/panfrost_drm.h" &&
		grep -qs drm_v3d_multi_sync "$folder/v3d_drm.h"; then
		DRM_CFLAGS="-isystem $folder"
		break
	fi
done
AS_IF([test -z "$DRM_CFLAGS"], [AC_MSG_RESULT([no])
AC_MSG_ERROR([drm.h, panfrost_drm.h and v3d_drm.h of Linux 5.16 or later are needed.
Install linux-libc-dev (on Debian 12, linux-libc-dev-arm64-cross),
or name their folder with --with-drm-headers=DIR.])])
AC_MSG_RESULT([$folder])
AC_SUBST([DRM_CFLAGS])
saved_CPPFLAGS=$CPPFLAGS
CPPFLAGS="$CPPFLAGS $DRM_CFLAGS"
AC_CHECK_DECLS([DRM_V3D_PARAM_GLOBAL_RESET_COUNTER], [], [], [[#include <v3d_drm.h>]])
CPPFLAGS=$saved_CPPFLAGS

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
WARNING_CFLAGS="-Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes"
AS_IF([test "$enable_werror" = yes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])
AC_SUBST([WARNING_CFLAGS])

AC_ARG_ENABLE([sanitizers], [AS_HELP_STRING([--enable-sanitizers], [build with ASan and UBSan])])
AS_IF([test "$enable_sanitizers" = yes],
      [SANITIZER_FLAGS="-fsanitize=address,undefined -fno-sanitize-recover=all"])
AC_SUBST([SANITIZER_FLAGS])
AM_CONDITIONAL([SANITIZED], [test "$enable_sanitizers" = yes])

AC_CONFIG_FILES([Makefile lib/gr/libgr.pc])
AC_OUTPUT
