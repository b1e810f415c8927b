"""The licence and origin of everything in the wheel that is not GPUReplay's own."""

import re
import shutil
import subprocess
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from steps import SOURCE, refuse, run

COMMON = Path("/usr/share/common-licenses")
HEADING = """\
GPUReplay's licence is in LICENSE. This wheel also holds the shared libraries below, each under
the licence in the folder of its name. The folder common has the texts that those cite in
/usr/share/common-licenses.

Each is built from the Debian source package of that name and version, which `apt-get source`
fetches. Only their names, search paths and symbol tables were changed. They are linked
dynamically, so you may replace any of them with a build of your own.
"""


@dataclass(frozen=True, order=True)
class Origin:
    """A source package, and the file or folder that has its licence."""

    name: str
    version: str
    licence: Path


def origin_of(library: Path) -> Origin:
    """Asks dpkg, which knows some libraries by their paths from before /lib moved into /usr."""
    real = str(library.resolve())
    owners = subprocess.run(
        ["dpkg-query", "--search", real, real.removeprefix("/usr")], capture_output=True, text=True
    ).stdout
    if not (owner := re.search(r"^(\S+): /", owners, re.MULTILINE)):
        refuse(f"{real} is from no Debian package, so its licence is unknown")
    fields = "${Package} ${source:Package} ${source:Version}"
    package, name, version = run("dpkg-query", "--show", "--showformat", fields, owner[1]).split()
    licence = Path("/usr/share/doc", package, "copyright")
    if not licence.exists():
        refuse(f"{licence} is missing; install {package} again, with its documents")
    return Origin(name, version, licence)


def write(folder: Path, libraries: dict[str, Origin]) -> list[str]:
    """`libraries` is by path in the wheel. Gives the names of the files written."""
    (folder / "common").mkdir(parents=True)
    shutil.copyfile(SOURCE / "LICENSE", folder / "LICENSE")
    listed = defaultdict(list)
    for path, origin in sorted(libraries.items()):
        listed[origin.name, origin.version].append(path)
        if origin.licence.is_dir():
            shutil.copytree(origin.licence, folder / origin.name, dirs_exist_ok=True)
        else:
            (folder / origin.name).mkdir(exist_ok=True)
            shutil.copyfile(origin.licence, folder / origin.name / "copyright")
    for notice in list(folder.glob("*/copyright")):
        for name in re.findall(rf"{COMMON}/([\w.-]*\w)", notice.read_text(errors="replace")):
            if (COMMON / name).exists():
                shutil.copyfile(COMMON / name, folder / "common" / name)
    with (folder / "BUNDLED").open("w", encoding="utf-8") as file:
        file.write(HEADING)
        for (name, version), paths in sorted(listed.items()):
            print(f"\n{name} {version}", *paths, sep="\n    ", file=file)
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())
