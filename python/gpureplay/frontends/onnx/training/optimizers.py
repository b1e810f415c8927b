"""The update of a weight: as a kernel, and in NumPy to check it. The formulas are PyTorch's."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..compiler.glsl import shader, storage_block
from ..compiler.plan import Buffer, Kernel
from ..compiler.tensors import WORD_SIZE, WORKGROUP_SIZE, groups_for
from ..values import Array

VARIANCE_KEPT = 0.999
EPSILON = 1e-8

COUNT = "void main() { count[0] += 1; }"
UPDATE = """
void main() {
  for (uint at = gl_GlobalInvocationID.x; at < WORDS; at += THREADS) update(at);
}
"""
PLAIN = """
void update(uint at) { weight[at] -= rate[0] * (gradient[at] + DECAY * weight[at]); }
"""
WITH_MOMENTUM = """
void update(uint at) {
  float speed = KEPT * momentum[at] + gradient[at] + DECAY * weight[at];
  momentum[at] = speed;
  weight[at] -= rate[0] * speed;
}
"""
# filled() is 1 - exp(x), which in the first steps would lose most of its digits.
ADAM = """
float filled(float x) {
  return x < -0.1 ? 1.0 - exp(x) : -x * (1.0 + x * (0.5 + x * (1.0 / 6.0 + x / 24.0)));
}
void update(uint at) {
  float g = gradient[at], steps = float(count[0]);
  float m = KEPT * momentum[at] + ADDED * g;
  float v = VARIANCE_KEPT * variance[at] + VARIANCE_ADDED * (g * g);
  momentum[at] = m;
  variance[at] = v;
  float spread = sqrt(v / filled(steps * LOG_VARIANCE_KEPT)) + EPSILON;
  weight[at] -= rate[0] * (m / filled(steps * LOG_KEPT) / spread + DECAY * weight[at]);
}
"""


def count_kernel(count: Buffer) -> Kernel:
    source = shader((1, 1, 1), [storage_block(0, "int", "count", True)], COUNT)
    return Kernel("count", source, (1, 1, 1), [count])


@dataclass
class Optimizer:
    is_adam: bool
    # The share of the momentum that a step keeps, which for Adam is its first beta.
    kept: float
    decay: float

    @property
    def moments(self) -> tuple[str, ...]:
        """What it stores for each weight."""
        return ("momentum", "variance") if self.is_adam else ("momentum",) if self.kept else ()

    def constants(self) -> dict[str, float]:
        return {
            "KEPT": self.kept,
            "ADDED": 1 - self.kept,
            "LOG_KEPT": math.log(max(self.kept, float(np.finfo(np.float32).tiny))),
            "VARIANCE_KEPT": VARIANCE_KEPT,
            "VARIANCE_ADDED": 1 - VARIANCE_KEPT,
            "LOG_VARIANCE_KEPT": math.log(VARIANCE_KEPT),
            "EPSILON": EPSILON,
            "DECAY": self.decay,
        }

    def kernel(self, label: str, buffers: Mapping[str, Buffer]) -> Kernel:
        """Works in place, on the buffers weight, gradient, rate, count, and those of `moments`."""
        written = "weight", *self.moments
        names = *written, "gradient", "rate", *["count"] * self.is_adam
        words = buffers["weight"].size // WORD_SIZE
        groups = groups_for(words)
        declarations = [
            *(
                storage_block(at, "int" if name == "count" else "float", name, name in written)
                for at, name in enumerate(names)
            ),
            *(f"const float {name} = {float(x)!r};" for name, x in self.constants().items()),
            f"const uint WORDS = {words}u, THREADS = {groups * WORKGROUP_SIZE}u;",
        ]
        update = ADAM if self.is_adam else WITH_MOMENTUM if self.kept else PLAIN
        source = shader((WORKGROUP_SIZE, 1, 1), declarations, update + UPDATE)
        return Kernel(label, source, (groups, 1, 1), [buffers[name] for name in names])

    def updated(self, old: Mapping[str, Array]) -> dict[str, Array]:
        """Takes what kernel() does, where the count includes this step."""
        weight, gradient, rate = old["weight"], old["gradient"], old["rate"]
        if not self.is_adam:
            speed = self.kept * old.get("momentum", 0) + gradient + self.decay * weight
            return {"weight": weight - rate * speed} | dict.fromkeys(self.moments, speed)
        momentum = self.kept * old["momentum"] + (1 - self.kept) * gradient
        variance = VARIANCE_KEPT * old["variance"] + (1 - VARIANCE_KEPT) * gradient**2
        steps = int(old["count"])
        spread = np.sqrt(variance / (1 - VARIANCE_KEPT**steps)) + EPSILON
        change = momentum / (1 - self.kept**steps) / spread + self.decay * weight
        return {"weight": weight - rate * change, "momentum": momentum, "variance": variance}
