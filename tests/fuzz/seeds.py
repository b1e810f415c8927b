#!/usr/bin/python3
"""Usage: seeds.py SOURCE-FOLDER BUILD-FOLDER FOLDER

Writes each fuzz target's first inputs to FOLDER/TARGET, from the project's own fixtures.
"""

import base64
import io
import shutil
import struct
import subprocess
import sys
import zipfile
import zlib
from pathlib import Path

sys.dont_write_bytecode = True
import tiny_traces as traces

source, build, out = (Path(argument).resolve() for argument in sys.argv[1:4])
work = out / "work"
LARGEST_SEED = 16 << 10


def tool(name: str, *arguments: str | Path) -> bytes:
    command = [build / name, *arguments]
    return subprocess.run(command, check=True, cwd=work, stdout=subprocess.PIPE).stdout


def add(target: str, name: str, contents: bytes) -> None:
    (out / target).mkdir(exist_ok=True)
    (out / target / name).write_bytes(contents)


def add_container(path: Path) -> None:
    if path.stat().st_size <= LARGEST_SEED:
        add("container", path.name, path.read_bytes())
        add("containment", path.name, path.read_bytes())


def add_recording(name: str, path: Path) -> None:
    """Whole if it is small, and each of its shaders alone."""
    for level in "-O0", "-O2":
        tool("grlink", level, "-o", f"{name}{level}.gr", path)
    text = tool("grdump", "--xml", path)
    if len(text) <= LARGEST_SEED:
        add("xml", f"{name}.xml", text)
    tool("tests/fuzz/carve", path, name)


def add_raw_trace(name: str, folder: Path) -> None:
    tool("grrec-capture", "--from", "raw", folder, "-o", f"{name}.gro")
    add_recording(name, work / f"{name}.gro")


def stream_text() -> str:
    """A command stream that loads, calls a loop, signals, waits and stores."""
    code, data, inner, all_slots = 0x1000000, 0x1001000, 0x1000060, 0xff << 16
    # Each has an opcode, a target, a source, a data register and the low bits.
    instructions = [(1, 0, 0, 0, data), (20, 2, 0, 0, 1 << 16), (3, 0, 0, 0, all_slots), (2, 3, 0, 0, 5),
                    (1, 4, 0, 0, inner), (2, 6, 0, 0, 24), (32, 0, 4, 6, 0), (1, 8, 0, 0, data + 0x80),
                    (37, 0, 8, 6, 0), (39, 0, 8, 3, 1 << 28), (21, 2, 0, 0, 1 << 16 | 0x40), (3, 0, 0, 0, all_slots),
                    (16, 2, 2, 0, 3), (16, 3, 3, 0, 0xffffffff), (22, 0, 3, 0, 3 << 28 | 0xfffd)]
    words = b"".join((opcode << 56 | target << 48 | source << 40 | register << 32 | low).to_bytes(8, "little")
                     for opcode, target, source, register, low in instructions)
    return f"""<recording version="4" kind="container" gpu="mali-g610" addressing="fixed-address">
        <map address="{code}" size="4096" access="rw"/><map address="{data}" size="4096" access="rw"/>
        <port name="in" role="input" binding="address" type="uint32" shape="1" address="{data}"/>
        <port name="out" role="output" binding="address" type="uint32" shape="1" address="{data + 0x40}"/>
        <entry name="init"><reset/><set-page-table format="aarch64-4k" config="0x420001c6"/>
        <upload><bytes address="{code}">{words.hex()}</bytes></upload></entry>
        <entry name="infer"><copy-in port="in"/>
        <run-job head="{code}" descriptors="0" size="{inner - code}" core_mask="0x50005" timeout-us="1000"/>
        <copy-out port="out"/></entry></recording>"""


def add_recordings() -> None:
    echo = source / "tests/data/v1/echo.xml"
    add("xml", "echo-by-hand.xml", echo.read_bytes())
    add("container", "echo.gro", echo.with_suffix(".gro").read_bytes())
    add_recording("echo", echo)
    (work / "trace.grraw").write_bytes(traces.raw_file(traces.raw_contents()))
    add_raw_trace("copy", work)
    for name, contents in traces.kbase_files().items():
        (work / name).write_bytes(contents)
    tool("grrec-capture", "--from", "kbase", ".", "-o", "kbase.gro")
    tool("grlink", "-O0", "-o", "kbase.gr", "kbase.gro")
    text = echo.read_text().replace("mali-g52", "mali-g71")
    (work / "g71.xml").write_text(text.replace('"lpae" config="0x0"', '"aarch64-4k" config="0x42000006"'))
    tool("grlink", "-o", "echo-g71.gr", "g71.xml")
    add_raw_trace("classify", source / "examples/traces/classify")
    add_raw_trace("classify-g57", source / "examples/traces/classify-g57")
    add_raw_trace("classify-v3d", source / "examples/traces/classify-v3d")
    add_raw_trace("classify-v3d7", source / "examples/traces/classify-v3d7")
    add_recording("lookup-v3d", source / "tests/support/lookup.xml")
    add_recording("lookup-v3d7", source / "tests/support/lookup.v71.xml")
    add_container(source / "lib/diagnose/containers/branch.mali-g610.gr")
    (work / "stream.xml").write_text(stream_text())
    tool("grlink", "-O0", "-o", "stream.gr", "stream.xml")
    for path in sorted(work.glob("*.gr")):
        add_container(path)
    for path in sorted(work.glob("*.shader")):
        add("shader", path.name, path.read_bytes())


def add_traces() -> None:
    add("kbase", "two-jobs", traces.NEXT_FILE.join(traces.kbase_files().values()))
    code = (out / "shader/lookup-v3d-0.shader").read_bytes()[1:]
    files = list(traces.ftrace_files(code).values())
    add("v3d-ftrace", "with-ports", traces.NEXT_FILE.join(files))
    add("v3d-ftrace", "alone", traces.NEXT_FILE.join(files[:-1]))
    add("raw", "one-job", traces.RAW_HEADER + traces.raw_contents())
    for folder in "tests/data/raw-v1", "examples/traces/classify-v3d":
        file, header = (source / folder / "trace.grraw").read_bytes(), len(traces.RAW_HEADER)
        add("raw", Path(folder).name, file[:header] + zlib.decompress(file[header:]))


def add_settings() -> None:
    for path in [source / "tests/data/v1/mnist.yaml", *sorted(source.glob("examples/*.yaml"))]:
        add("manifest", path.name, path.read_bytes())
    entries = "entries:\n- name: init\n- {name: a, first_job: 2, fuse: yes}\n- {name: b, first_job: 5}\n"
    add("manifest", "entries.yaml", f"version: 1\ngpu: mali-g52\n{entries}".encode())
    example = (source / "man/gr-policy.5").read_text().split(".Bd -literal\n")[1].split(".Ed")[0]
    add("manifest", "policy.yaml", f"{example}deny_registers: [GPU_ID]\nmax_jobs: 9\n".encode())
    for kind, start in ("PUBLIC", "302a300506032b6570032100"), ("PRIVATE", "302e020100300506032b657004220420"):
        body = base64.b64encode(bytes.fromhex(start) + b"\x58" + b"\x66" * 31).decode()
        add("key", kind.lower(), f"-----BEGIN {kind} KEY-----\n{body}\n-----END {kind} KEY-----\n".encode())


def npy(code: str, shape: str, elements: bytes, fortran: bool = False) -> bytes:
    header = f"{{'descr': '{code}', 'fortran_order': {fortran}, 'shape': ({shape}), }}\n".encode()
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header + elements


def add_arrays() -> None:
    arrays = {
        "x": npy("<f4", "2, 3", bytes(24)),
        "double": npy(">f8", "2, 1, 3", struct.pack(">6d", *range(6)), fortran=True),
        "integer": npy("<i8", "6,", struct.pack("<6q", *range(6))),
    }
    for name, contents in arrays.items():
        add("tensor", f"{name}.npy", contents)
    for count in 1, 3:
        for method in zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED:
            file = io.BytesIO()
            with zipfile.ZipFile(file, "w") as archive:
                for name in list(arrays)[:count]:
                    member = zipfile.ZipInfo(f"{name}.npy")
                    member.compress_type = method
                    with archive.open(member, "w", force_zip64=count > 1) as stream:
                        stream.write(arrays[name])
            add("npz", f"{count}-{method}.npz", file.getvalue())


def add_images() -> None:
    subprocess.run([sys.executable, source / "tests/replay/pictures.py"], check=True, cwd=work)
    for path in sorted(work.iterdir()):
        if path.suffix in (".png", ".jpg", ".ppm", ".pgm"):
            add("image", path.name, path.read_bytes())


work.mkdir(parents=True, exist_ok=True)
add_recordings()
add_traces()
add_settings()
add_arrays()
add_images()
shutil.rmtree(work)
