#!/bin/bash
# A rerun changes none of the user's files, and sees its own changes as any program would.
# shellcheck source=tests/capture/common.bash
. "${top_srcdir:?}/tests/capture/common.bash"
need_command busybox python3
values 1 16 0 1 >in.bin

make_tree() { # folder
	mkdir -p "$1"/{box/inner,full,empty,gone/deep,swap,locked}
	(
		cd "$1"
		for name in log cut mode dated linked mapped counted tagged opened static left right \
			box/inner/file full/file gone/deep/file gone/.hidden locked/file; do
			echo "$name" >"$name"
		done
		# shellcheck disable=SC2016 # for that script
		printf '#!/bin/sh\necho "${0##*/}"\n' >tool
		chmod +x tool
		echo end | dd of=sparse bs=64k seek=2 status=none
		ln -s tool alias
		ln linked twin
		ln -s "$PWD/log" absolute
		ln -s box/inner shortcut
		ln -s made-through-link dangling
		mkfifo pipe
		chmod 555 locked
	)
}

cat >changes.py <<'END'
import ctypes, mmap, os, socket, tempfile, threading

with open("mapped", "r+b") as file, mmap.mmap(file.fileno(), 0) as memory:
    memory[:3] = b"MAP"
# A descriptor that is only for reading still changes a file.
opened = os.open("opened", os.O_RDONLY)
os.fchmod(opened, 0o640)
os.fchown(opened, os.getuid(), -1)
with open(f"/proc/self/fd/{opened}", "a") as file:
    file.write("through /proc\n")
os.utime(opened, (5, 5))
print(os.stat("opened").st_mtime)
try:
    os.setxattr("tagged", "user.first", b"1")
    os.setxattr(os.open("tagged", os.O_RDONLY), "user.second", b"2")
    print(sorted(os.listxattr("tagged")))
except OSError as error:
    print(error.strerror)
# A descriptor follows its folder.
folder = os.open("swap", os.O_RDONLY)
os.rename("swap", "swapped")
os.mkdir("within", dir_fd=folder)
print(os.listdir(folder), os.listdir("swapped"))
print(ctypes.CDLL(None).renameat2(-100, b"left", -100, b"right", 2))
os.rename(tempfile.mkstemp(dir=".")[1], "temporary")
os.mkdir("n" * 60)
server, client = socket.socket(socket.AF_UNIX), socket.socket(socket.AF_UNIX)
server.bind("n" * 60 + "/socket")
server.listen()
client.connect("n" * 60 + "/socket")
threads = [threading.Thread(target=os.mkdir, args=(f"thread{i}",)) for i in range(8)]
for thread in threads:
    thread.start()
for thread in threads:
    thread.join()
END
cat >changes <<'END'
cd "$1"
top=$(pwd -P)
echo more >>absolute
truncate -s 2 cut
truncate -s +64k sparse
cksum sparse
chmod 600 mode
touch -d 2001-01-01 dated
date -r dated +%F
echo more >>linked
ln counted second-name
stat -c %h counted
echo made >dangling
cat pipe & echo piped >pipe
wait
mkfifo new-pipe
mv box moved
test ! -e shortcut/file
(cd moved/inner && echo more >>../inner/./file && pwd -P && readlink /proc/self/cwd) | sed "s|$top||"
rm -r gone
mkdir gone
rmdir empty
rmdir full 2>&1 || true
mkdir full 2>&1 || true
mv -T gone full 2>&1 || true
(set -C && echo more >log) 2>/dev/null || echo kept
(echo more >locked/new) 2>/dev/null || echo locked
./alias
cp tool new-tool
./new-tool
busybox sh -c 'echo more >>static; mv static full/; ln -s static full/link; rm full/file; mkdir -p a/b'
python3 ../changes.py
find . -mindepth 1 \( -type d -printf '%p %m\n' -o -printf '%p %y %m %s\n' \) | sort
grep -rI '' . | sort
END
describe_tree() {
	find tree -printf '%p %y %m %n %s %i %T@ %C@\n' | sort
	grep -rI '' tree | sort
}

capture_with_rerun() { # script that only the reruns run
	: >ran
	capture --in x=in.bin --out y=out.bin -- \
		sh -ec "client copy in.bin out.bin; [ -s ran ] || { echo >ran; exit; }; $1"
}

# Each rerun must see what a plain run does.
cat >program <<'END'
sh -e changes tree >seen
diff expected seen | tr '\n' ' ' >&2
cmp -s expected seen
END
make_tree copy
sh -e changes copy >expected
make_tree tree
describe_tree >before
expect_quiet capture_with_rerun 'sh -e program'
describe_tree >after
diff before after || fail "a rerun changed the user's files"
expect_equal "temporary files" "" "$(ls -A tmp)"
chmod 755 {copy,tree}/locked

# Descriptors that the program inherits lead to the rerun's own files.
expect_quiet capture --in x=in.bin --out y=out.bin -- \
	sh -c 'echo ran >&3; echo ran >&5; client copy /dev/fd/4 out.bin' 3>log 4<in.bin 5>&1 | cat >piped
expect_equal "an inherited file" ran "$(cat log)"
expect_equal "an inherited pipe" ran "$(cat piped)"

# What a rerun leaves running is ended with it.
expect_quiet capture_with_rerun 'setsid sleep 600 &'

expect_failure 1 "it uses chroot, which could change your files in a rerun" \
	capture_with_rerun 'busybox chroot / true || true'

# Where a container forbids the means, there is no rerun.
cat >forbid.py <<'END'
import ctypes, errno, os, sys

ALLOW, FAIL = 0x7FFF0000, 0x50000 + errno.EPERM
library = ctypes.CDLL("libseccomp.so.2")
library.seccomp_init.restype = ctypes.c_void_p
rules = ctypes.c_void_p(library.seccomp_init(ALLOW))
for name in sys.argv[1].encode().split():
    assert not library.seccomp_rule_add(rules, FAIL, library.seccomp_syscall_resolve_name(name), 0)
assert not library.seccomp_load(rules)
os.execvp(sys.argv[2], sys.argv[2:])
END
for calls in ptrace 'prctl seccomp'; do
	: >log
	# LeakSanitizer needs those calls too.
	LSAN_OPTIONS=detect_leaks=0 \
		expect_failure 1 "cannot isolate a rerun from your files: ${calls#* }: " \
		python3 forbid.py "$calls" grrec-capture --gpu "$gpu" -o x.gro --in x=in.bin --out y=out.bin -- \
		sh -c 'echo ran >>log; client copy in.bin out.bin'
	expect_equal "runs without $calls" ran "$(cat log)"
done
