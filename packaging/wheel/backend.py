"""The build back end (PEP 517) that pip calls. It builds with autotools, and runs `make wheel`."""

import os
import shutil
import sys
import tarfile
import tempfile
from pathlib import Path

from steps import SOURCE, core_metadata, read_project, run


def get_requires_for_build_wheel(config_settings: object = None) -> list[str]:
    return list(read_project()["dependency-groups"]["wheel"])


get_requires_for_build_sdist = get_requires_for_build_wheel


def make(*arguments: str) -> str:
    """Gives the last line that make prints."""
    build = run(SOURCE / "scripts/check", "--build").splitlines()[-1]
    return run("make", "-s", "--no-print-directory", "-C", build, *arguments).rpartition("\n")[2]


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    os.environ["WHEEL_PYTHON"] = sys.executable
    wheel = Path(make("wheel"))
    shutil.copyfile(wheel, Path(wheel_directory, wheel.name))
    return wheel.name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    """The tarball of `make dist`, with the metadata and compression that Python's tools expect."""
    with tempfile.TemporaryDirectory() as folder:
        tree = Path(folder, "tree")
        make("distdir", f"distdir={tree}")
        version = run(tree / "configure", "--version").splitlines()[0].split()[-1]
        (tree / "PKG-INFO").write_bytes(core_metadata(version, ["LICENSE"], bundles=False))
        name = f"gpureplay-{version}"
        with tarfile.open(Path(sdist_directory, f"{name}.tar.gz"), "w:gz") as archive:
            archive.add(tree, name)
    return f"{name}.tar.gz"
