"""A small program as it is put together: its script for `perform`, and what capture may say of it."""

import random
from dataclasses import dataclass, field

COUNT = 64  # elements of each port, and threads of each job
TABLE = 256  # entries of what is gathered from, or scattered to

# Each gives element i of the buffer a.
DECODERS = {
    "float16": "unpackHalf2x16(a[i / 2u] >> (i % 2u * 16u)).x",
    "uint8": "(a[i / 4u] >> (i % 4u * 8u) & 255u)",
    "int16": "(int(a[i / 2u] << (16u - i % 2u * 16u)) >> 16)",
    "int32": "int(a[i])",
}
ENCODERS = {
    "float16": "if (i < 32u) b[i] = packHalf2x16(vec2(a[2u * i], a[2u * i + 1u]));",
    "int32": "b[i] = uint(int(clamp(a[i] * 64.0, -1e9, 1e9)));",
}


@dataclass
class Program:
    """The pipeline is: the input, `jobs` from the buffer `current`, and the output."""

    draw: random.Random
    ports: str  # "files", "annotated" or "declared"
    frames: int  # of the sample; 1 for a single shot
    option: str | None  # "--warm-up" or "--skip"
    early: int  # the inferences that the option counts
    input_type: str
    output_type: str

    habits: list[str] = field(default_factory=list)
    setup: list[str] = field(default_factory=list)
    on_input: list[str] = field(default_factory=list)
    jobs: list[str] = field(default_factory=list)
    on_output: list[str] = field(default_factory=list)
    shortcut: tuple[str, str] | None = None  # conditions: that y is zeros; that the jobs run
    current: str = "in"

    causes: set[str] = field(default_factory=set)  # patterns of the true causes for a refusal
    must_be_refused: bool = False
    may_have_domain: bool = False
    takes_indexes: bool = False
    indexes_unchecked: bool = False
    triggers: list[float] = field(default_factory=list)  # input values that bring a habit out

    @property
    def is_loop(self) -> bool:
        return self.frames > 1

    def new(self, kind: str, element: str = "float32", count: int = COUNT) -> str:
        """Declares a tensor or a buffer."""
        name = f"{kind[0]}{len(self.setup)}"
        self.setup.append(f"{kind} {name} {element} {count}")
        return name

    def weights(self, count: int = COUNT) -> str:
        tensor = self.new("tensor", count=count)
        self.setup.append(f"weights {tensor} {self.draw.randrange(1000)}")
        return tensor

    def constants(self, count: int = COUNT) -> str:
        tensor, buffer = self.weights(count), self.new("buffer", count=count)
        self.setup.append(self.put(buffer, tensor))
        return buffer

    def put(self, buffer: str, tensor: str) -> str:
        return f"put {buffer} {tensor} {self.draw.choice(['map', 'map', 'sub-data', 'orphan'])}"

    def run(self, body: str, *others: str, element: str = "float32") -> None:
        """A job from `current`, as a, into a new buffer b. The others are c and d."""
        result = self.new("buffer", element)
        self.jobs.append(" ".join(["run", self.current, result, *others, f":{body}"]))
        self.current = result

    def element(self) -> str:
        """Of the input, in GLSL."""
        return DECODERS.get(self.input_type, "a[i]")

    def finish(self) -> None:
        if self.output_type in ENCODERS:
            self.run(ENCODERS[self.output_type], element=self.output_type)
        declared = self.ports == "declared"
        self.jobs.insert(0, "put in x declare" if declared else self.put("in", "x"))
        self.jobs.append(f"get y {self.current} {'declare' if declared else 'map'}")

    def inference(self) -> list[str]:
        jobs = self.jobs
        if self.shortcut:
            jobs = [self.shortcut[0], "\tfill y 0", self.shortcut[1], *(f"\t{job}" for job in jobs)]
        steps = [*self.on_input, *jobs, *self.on_output]
        return ["mark-input x", *steps, "mark-output y"] if self.ports == "annotated" else steps

    def script(self, warms_on_zeros: bool) -> str:
        lines = [
            f"tensor x {self.input_type} {COUNT}",
            f"tensor y {self.output_type} {COUNT}",
            f"buffer in {self.input_type} {COUNT}",
            *self.setup,
        ]
        if self.is_loop:
            lines += ["loop", "read x"]
        elif warms_on_zeros and not self.shortcut:  # which would leave the warm-up out
            lines += [*self.inference() * self.early, "read x"]
        else:
            lines += ["read x", *self.inference() * self.early]
        return "\n".join([*lines, *self.inference(), "write y", ""])
