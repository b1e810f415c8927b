"""Usage: agree.py HEADER-FOLDER FILE...
Checks that reader.py finds in each file what grdump shows, and that a vector which it draws gives the
outputs that the file expects. Between them, the files must use every opcode and section.
"""

import json
import math
import re
import subprocess
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from reader import ACCESSES, FIXED_SECTIONS, OPCODES, Action, Flags, Recording

Fields = dict[str, Any]
OTHER_SECTIONS = [".gr." + name for name in "buffers relocations vectors origins images labels overwritten job-writes".split()]
OTHER_SECTIONS += [".gr." + name for name in "first-writes job-times chains direct-ports scratch per-core".split()]
NOT_ACTIONS = "origin", "delay", "needs", "spoils"
LINES = {"mali": ["job", "mmu", "gpu"], "v3d": ["gpu"], "v3d7": ["gpu", "hub"], "csf": []}
FORMATS = {"mali": ["aarch64-4k", "lpae"], "v3d": ["single-level"], "v3d7": ["single-level"],
           "csf": ["aarch64-4k"]}
V3D_WORDS = ["code", "uniforms", "cfg0", "cfg1", "cfg2", "cfg3", "cfg4"]


def same(what: str, read: object, shown: object) -> None:
    if read != shown:
        sys.exit(f"{what}: the reader has\n{read}\nand grdump\n{shown}")


def grdump(option: str, path: Path) -> bytes:
    return subprocess.run(["grdump", option, path], check=True, stdout=subprocess.PIPE).stdout


def hexadecimal_to_numbers(fields: Fields) -> Fields:
    return {key: int(value, 16) if str(value).startswith("0x") else value for key, value in fields.items()}


def register_numbers(headers: Path, family: str) -> dict[str, int]:
    """By grdump's names, in which the index of a repeated register follows the first word."""
    text = (headers / {"mali": "mali-jm", "csf": "mali-csf"}.get(family, family) / "registers.h").read_text()
    start = rf"#define {family.upper()}_"
    numbers = {name: int(offset, 16) for name, offset in re.findall(start + r"(\w+) (0x\w+)U", text)}
    for block, rest, first, stride in re.findall(start + r"([A-Z]+)(\w*)\(n\) \((0x\w+)U \+ (0x\w+)U", text):
        numbers |= {f"{block}{n}{rest}": int(first, 16) + n * int(stride, 16) for n in range(16)}
    return numbers


def action_fields(recording: Recording, action: Action) -> Fields:
    """An action as grdump --json has it, but for its entry and the name of its register."""
    operands = action.operands
    fields: Fields = dict(operands)
    if action.name == "upload":
        fields = {"packing": operands["packing"],
                  "extents": [{"address": address, "size": len(data)} for address, data in action.extents]}
    elif action.name == "read":
        fields["use"] = ["check", "save", "changes-state"][fields.pop("flags")]
    elif action.name == "write":
        fields["from"] = ["value", "saved"][fields.pop("flags")]
    elif action.name == "run-job" and recording.family.startswith("v3d"):
        pairs = [fields.pop(name) for name in ("head", "slot", "cores", "flags")]
        fields |= zip(V3D_WORDS, (pair >> shift & 0xFFFFFFFF for pair in pairs for shift in (0, 32)))
    elif action.name == "run-job" and recording.family == "csf":
        fields |= zip(("descriptors", "size", "core_mask"), [fields.pop(name) for name in ("slot", "cores", "flags")])
    if "timeout" in fields:
        fields["timeout_us"] = fields.pop("timeout")
    words = {"line": LINES[recording.family], "format": FORMATS[recording.family], "access": ACCESSES,
             "scope": ["translations", "memory", "caches"], "packing": ["none", "zlib", "best-zlib"],
             "port": [port.name for port in recording.ports]}
    fields |= {key: names[fields[key]] for key, names in words.items() if key in fields}
    fields |= {"action": action.name, "delay_ns": action.delay_ns}
    fields |= {"label": action.label} if action.label else {}
    return fields | ({"origin": action.origin} if action.origin else {})


def check_json(recording: Recording, shown: Fields, registers: dict[str, int]) -> None:
    for key in "kind", "product", "cores", "signed":
        same(key, getattr(recording, key), shown[key])
    same("family", recording.family.removesuffix("7").replace("csf", "mali"), shown["gpu"].split("-")[0])
    same("flags", [flag in recording.flags for flag in Flags],
         [shown["addressing"] == "relocatable", shown["stripped"], shown["entries"][0]["name"] == "init"])
    # For an object, grdump works them out from the actions.
    same("mappings", [vars(mapping) for mapping in recording.mappings],
         shown["mappings"] if recording.kind == "container" else [])
    same("buffers", [vars(buffer) for buffer in recording.buffers], shown["buffers"])
    same("entries", [(name, len(actions)) for name, actions in recording.entries.items()],
         [(entry["name"], entry["action_count"]) for entry in shown["entries"]])
    for port, fields in zip(recording.ports, shown["ports"], strict=True):
        fields["loops"] = [[loop["count"], loop["stride"]] for loop in fields["loops"]]
        same("port", vars(port) | {"image": None, "domain": None}, fields | {"image": None, "domain": None})
        same("domain", port.domain and {key: None if math.isinf(value) else value
                                        for key, value in vars(port.domain).items()}, fields.get("domain"))
    for key in "needs", "spoils":
        same(key, [[list(recording.entries)[index] for index in listed] for listed in getattr(recording, key)],
             [entry.get(key, []) for entry in shown["entries"]])
    for index, (action, fields) in enumerate(zip(recording.actions, shown["actions"], strict=True)):
        del fields["entry"]
        if "register" in fields:
            fields["register"] = registers[fields["register"]]
        same(f"action {index}", action_fields(recording, action), fields)


def number(element: ElementTree.Element, attribute: str) -> int:
    return int(element.get(attribute, "0"), 0)


def contents(element: ElementTree.Element) -> bytes:
    return bytes.fromhex("".join(element.itertext()))


def xml_actions(root: ElementTree.Element) -> Iterator[ElementTree.Element]:
    return (element for element in root.iterfind("entry/*") if element.tag not in NOT_ACTIONS)


def check_xml(recording: Recording, root: ElementTree.Element) -> None:
    """What the JSON leaves out."""
    same("version", recording.version, number(root, "version"))
    same("source", recording.source, root.get("source", ""))
    for index, (action, element) in enumerate(zip(recording.actions, xml_actions(root), strict=True)):
        same(f"bytes of action {index}", action.extents,
             [(number(extent, "address"), contents(extent)) for extent in element.iterfind("bytes")])
        same(f"writes of action {index}", action.overwrites,
             [[number(run, "address"), number(run, "size")] for run in element.iterfind("overwrites")])
        same(f"first writes of action {index}", action.writes_first,
             [[number(run, "address"), number(run, "size")] for run in element.iterfind("writes-first")])
        same(f"time and link of action {index}", (action.took_us, action.chained),
             (number(element, "took-us"), element.get("chained") == "true"))
        same(f"relocations of action {index}", [vars(relocation) for relocation in action.relocations],
             [{key: number(relocation, key) for key in ("place", "buffer", "addend", "shift")}
              for relocation in element.iterfind("relocation")])
    same("scratch", recording.scratch, [number(element, "address") for element in root.iterfind("scratch")])
    same("memory for each core", recording.per_core,
         [number(root, "most-cores")] * ("most-cores" in root.attrib)
         + [number(element, key) for element in root.iterfind("per-core") for key in ("address", "bytes")])
    same("direct ports", [port.direct for port in recording.ports],
         [element.get("direct", "no") for element in root.iterfind("port")])
    for vector, element in zip(recording.vectors, root.findall("vector"), strict=True):
        same("seed", vector.seed, number(element, "seed"))
        for tag, values in ("give", vector.given), ("expect", vector.expected):
            same(tag, {recording.ports[port].name: data for port, data in values.items()},
                 {value.get("port"): contents(value) for value in element.iterfind(tag)})
    for port, element in zip(recording.ports, root.findall("port"), strict=True):
        same(f"image of {port.name}", [vars(port.image)] if port.image else [],
             [{"layout": image.get("layout"), "order": image.get("order"),
               "resize": image.get("resize") == "true", "scale": float(image.attrib["scale"]),
               "means": [float(word) for word in image.attrib["mean"].split()],
               "deviations": [float(word) for word in image.attrib["std"].split()]}
              for image in element.iterfind("image")])


def check_vectors(recording: Recording, path: Path) -> None:
    for vector in recording.vectors:
        command = ["grrun", str(path)]
        for port, data in recording.inputs(vector):
            Path(f"{port.name}.in").write_bytes(data)
            command += ["-i", f"{port.name}={port.name}.in"]
        for index, data in vector.expected.items():
            output = ["-O", f"{recording.ports[index].name}=-"]
            actual = subprocess.run(command + output, check=True, stdout=subprocess.PIPE).stdout
            if zlib.crc32(actual) != vector.checksums[index] if index in vector.checksums else actual != data:
                sys.exit(f"the inputs of the vector with seed {vector.seed} give another output")


def main() -> None:
    headers, *paths = map(Path, sys.argv[1:])
    unused = {*OPCODES, *FIXED_SECTIONS, *OTHER_SECTIONS}
    for path in paths:
        print(path.name, flush=True)
        recording = Recording(path.read_bytes())
        check_json(recording, json.loads(grdump("--json", path), object_hook=hexadecimal_to_numbers),
                   register_numbers(headers, recording.family))
        check_xml(recording, ElementTree.fromstring(grdump("--xml", path)))
        check_vectors(recording, path)
        unused -= {action.name for action in recording.actions} | set(recording.sections)
    if unused:
        sys.exit(f"no file uses {', '.join(sorted(unused))}")


if __name__ == "__main__":
    main()
