"""Usage: assemble.py BUILD-FOLDER PREFIX VERSION

Makes the wheel in the build folder from what `make install` installs, and prints its path.
docs/internals/packaging.md has the layout and its reasons.
"""

import os
import re
import shutil
import sys
import sysconfig
import tempfile
from pathlib import Path

import licences
from licences import Origin
from steps import SOURCE, core_metadata, refuse, run

NAME = "gpureplay"
# These are within the wheel. native.py and lib/capture/process/environment.c know them too.
PREFIX = Path(NAME, "prefix")
DRIVERS = PREFIX / "lib/gpureplay/mesa"
RUNNER = PREFIX / "lib/gpureplay/grrec-plan"
# native.py has a function in place of each of these.
SCRIPTS = {"grrec-onnx"}


def is_elf(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


def elf_files(folder: Path) -> list[Path]:
    return [path for path in sorted(folder.rglob("*")) if path.is_file() and is_elf(path)]


def needed_libraries(*files: Path) -> set[Path]:
    return {Path(path) for path in re.findall(r"=> (/.*) \(0x", run("ldd", *files))}


def install(build: Path, prefix: str, stage: Path) -> Path:
    """Gives the staged prefix. The link to the package is left outside it."""
    run("make", "-s", "-C", build, "install", f"DESTDIR={stage}", "SITE_PACKAGES=/site", quiet=True)
    staged = stage / prefix.lstrip("/")
    shutil.rmtree(stage / "site", ignore_errors=True)
    if not (staged / "lib/libgr-device.so").exists() or not (staged / "share" / NAME).exists():
        refuse("it needs shared libraries, and no folder set but --prefix; configure again")
    if not (staged / RUNNER.relative_to(PREFIX)).exists():
        refuse("it needs the tools, with EGL and GLES; run scripts/check --build")
    return staged


def place_libraries(staged: Path, folder: Path) -> None:
    """A wheel holds no links, so a library is there once, and the linker's name is a script."""
    shutil.copytree(staged, folder, ignore=shutil.ignore_patterns("lib*.so*", "*.a", "*.la"))
    for link in staged.glob("lib*.so"):
        soname = run("patchelf", "--print-soname", link)
        shutil.copy(link, folder / soname)
        (folder / link.name).write_text(f"INPUT({soname})\n")
    for file in folder.glob("pkgconfig/*.pc"):
        file.write_text(re.sub(r"(?m)^prefix=.*", "prefix=${pcfiledir}/../..", file.read_text()))


def place_commands(staged: Path, folder: Path) -> list[str]:
    """Gives their names."""
    folder.mkdir()
    commands = sorted(staged.iterdir())
    for command in commands:
        if is_elf(command):
            shutil.copy(command, folder)
        elif command.name not in SCRIPTS:
            refuse(f"{command.name} is a script, and needs a function in packaging/wheel/native.py")
    return [command.name for command in commands]


def place_installation(staged: Path, tree: Path, data: Path) -> list[str]:
    """Gives the names of the commands."""
    package = staged / "share" / NAME / NAME
    shutil.copytree(package, tree / NAME)
    shutil.rmtree(package)
    shutil.copyfile(Path(__file__).with_name("native.py"), tree / NAME / "native.py")
    shutil.copytree(staged / "share", data / "share")
    shutil.copytree(staged / "include", tree / PREFIX / "include")
    place_libraries(staged / "lib", tree / PREFIX / "lib")
    return place_commands(staged / "bin", tree / PREFIX / "bin")


def place_drivers(tree: Path) -> dict[str, Origin]:
    """Mesa without OpenCL, and libglvnd under its usual names, for the user's own programs."""
    built = Path(run(SOURCE / "scripts/mesa", "--bundle"))
    shutil.copytree(built, tree / DRIVERS, ignore=shutil.ignore_patterns("*OpenCL*", "licences"))
    mesa = Origin("mesa", (built / "licences/version").read_text().strip(), built / "licences")
    origins = {str(DRIVERS / file.name): mesa for file in elf_files(tree / DRIVERS)}
    for library in needed_libraries(tree / RUNNER):
        if (origin := licences.origin_of(library)).name == "libglvnd":
            shutil.copy(library, tree / DRIVERS)
            origins[str(DRIVERS / library.name)] = origin
    return origins


def describe(info: Path, version: str, commands: list[str]) -> None:
    """auditwheel narrows the tag, and the metadata is written again when the licences are known."""
    platform = re.sub(r"[-.]", "_", sysconfig.get_platform())
    info.mkdir()
    (info / "METADATA").write_bytes(core_metadata(version, [], bundles=True))
    (info / "WHEEL").write_text(
        f"Wheel-Version: 1.0\nGenerator: {NAME}\nRoot-Is-Purelib: false\nTag: py3-none-{platform}\n"
    )
    lines = (f"{name} = {NAME}.native:{name.replace('-', '_')}\n" for name in commands)
    (info / "entry_points.txt").write_text("[console_scripts]\n" + "".join(lines))


def pack(tree: Path, folder: Path) -> Path:
    folder.mkdir()
    run(sys.executable, "-m", "wheel", "pack", "--dest-dir", folder, tree)
    return next(folder.iterdir())


def graft_libraries(tree: Path, work: Path) -> tuple[Path, dict[str, Origin]]:
    """Gives a new tree, which has each library that manylinux does not promise."""
    files = elf_files(tree)
    for file in files:
        run("strip", "--strip-unneeded", file)
        # The build's own search paths mean nothing on another machine.
        if file.parent.name == "lib" or file.parent == tree / DRIVERS:
            run("patchelf", "--force-rpath", "--set-rpath", "$ORIGIN", file)
    sources = {path.resolve().name: path for path in needed_libraries(*files)}
    repair = ("repair", "--zip-compression-level=0", "--wheel-dir", work / "repaired")
    run(sys.executable, "-m", "auditwheel", *repair, pack(tree, work / "bare"), quiet=True)
    run(sys.executable, "-m", "wheel", "unpack", "--dest", work / "whole", *work.glob("repaired/*"))
    whole = next((work / "whole").iterdir())
    # auditwheel adds a hash to each name.
    return whole, {
        str(path.relative_to(whole)): licences.origin_of(
            sources[re.sub(r"-[0-9a-f]{8}\.", ".", path.name, count=1)]
        )
        for path in (whole / f"{NAME}.libs").iterdir()
    }


def make_wheel(build: Path, prefix: str, version: str) -> Path:
    if not shutil.which("dpkg-query"):
        refuse("it needs Debian, whose packages have the licences of the libraries to bundle")
    with tempfile.TemporaryDirectory(prefix="wheel-", dir=build) as folder:
        work, info = Path(folder), f"{NAME}-{version}.dist-info"
        tree = work / "tree"
        staged = install(build, prefix, work / "stage")
        commands = place_installation(staged, tree, tree / f"{NAME}-{version}.data/data")
        drivers = place_drivers(tree)
        describe(tree / info, version, commands)
        tree, grafted = graft_libraries(tree, work)
        names = licences.write(tree / info / "licenses", drivers | grafted)
        (tree / info / "METADATA").write_bytes(core_metadata(version, names, bundles=True))
        wheel = pack(tree, work / "final")
        # A wheel with another tag or version would be taken for this one.
        for old in build.glob(f"{NAME}-*.whl"):
            old.unlink()
        return wheel.rename(build / wheel.name)


if __name__ == "__main__":
    # patchelf is installed beside this Python.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    # These would lead ldd and auditwheel to other libraries than the system's.
    for variable in ("LD_LIBRARY_PATH", "LD_PRELOAD"):
        os.environ.pop(variable, None)
    os.umask(0o022)
    print(make_wheel(Path(sys.argv[1]).resolve(), *sys.argv[2:]))
