"""What the parts of the wheel's build share."""

import subprocess
import sys
import tomllib
from pathlib import Path
from typing import Any, NoReturn

SOURCE = Path(__file__).resolve().parents[2]


def refuse(reason: str) -> NoReturn:
    sys.exit(f"cannot make the wheel: {reason}")


def run(*command: str | Path, quiet: bool = False) -> str:
    """Gives the command's output. A quiet one's messages are shown only if it fails."""
    result = subprocess.run(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT if quiet else None,
        text=True,
    )
    if result.returncode:
        sys.stderr.write(result.stdout)
        refuse(f"{' '.join(map(str, command[:3]))} failed")
    return result.stdout.strip()


def read_project() -> dict[str, Any]:
    return tomllib.loads((SOURCE / "pyproject.toml").read_text(encoding="utf-8"))


def core_metadata(version: str, licence_files: list[str], bundles: bool) -> bytes:
    """A wheel's METADATA, or a source archive's PKG-INFO."""
    # The back end names its requirements before they are installed.
    from pyproject_metadata import StandardMetadata

    project = read_project()
    project["project"] |= {"version": version, "dynamic": []}
    # No one expression covers the bundled libraries.
    own_licence = project["project"].pop("license") if bundles else None
    message = StandardMetadata.from_pyproject(project, SOURCE, "2.4").as_rfc822()
    if own_licence:
        message["License"] = f"{own_licence}; BUNDLED lists the libraries that have other licences"
    for name in licence_files:
        message["License-File"] = name
    return bytes(message)
