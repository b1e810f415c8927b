"""Orders a kernel's operations so that few values are live at a time.

tinygrad puts every load first, and finishes one sum before it starts the next. Mesa keeps much of
that order, and would spill a large tile.
"""

from collections.abc import Sequence
from itertools import zip_longest

from tinygrad import dtypes
from tinygrad.dtype import AddrSpace
from tinygrad.uop.ops import GroupOp, Ops, UOp

from .glsl import memory_of

PURE = {*GroupOp.Elementwise, Ops.CAST, Ops.BITCAST, Ops.STACK, Ops.INDEX, Ops.SHRINK}


def is_register(access: UOp) -> bool:
    return memory_of(access).addrspace is AddrSpace.REG


def terms_of(store: UOp) -> list[UOp]:
    """Gives a running sum and then what one round adds to it, or nothing for any other store."""
    value = store.src[1]
    if not is_register(store) or value.op is not Ops.ADD or value.dtype == dtypes.bool:
        return []
    terms = list(value.split_uop(Ops.ADD))
    sums = [x for x in terms if x.op is Ops.LOAD and memory_of(x) is memory_of(store)]
    return sums + [x for x in terms if x is not sums[0]] if len(sums) == 1 else []


class Orderer:
    def __init__(self, uops: Sequence[UOp]) -> None:
        self.uops = uops
        self.written = {memory_of(u) for u in uops if u.op is Ops.STORE}
        self.ordered: dict[UOp, None] = {}
        self.waiting: set[UOp] = set()
        self.sums: list[UOp] = []

    def can_wait(self, u: UOp) -> bool:
        return u.op in PURE or (u.op is Ops.LOAD and memory_of(u) not in self.written)

    def put(self, u: UOp) -> None:
        """What it needs comes just before it."""
        self.waiting.discard(u)
        stack = [u]
        while stack:
            source = next((x for x in stack[-1].src if x in self.waiting), None)
            if source is None:
                self.ordered[stack.pop()] = None
            else:
                self.waiting.remove(source)
                stack.append(source)

    def put_sums(self) -> None:
        """Each term is added to every sum before the next, so an operand is soon done with."""
        values: dict[UOp, UOp] = {}
        for terms in zip_longest(*map(terms_of, self.sums)):
            for store, term in zip(self.sums, terms):
                if store not in values:
                    values[store] = term
                elif term is not None:
                    values[store] = values[store].alu(Ops.ADD, term)
                    self.put(values[store])
        for store in self.sums:
            self.put(store.replace(src=(store.src[0], values[store])))
        self.sums = []

    def put_what_is_used_in(self, start: int) -> None:
        """A value from outside a loop or a branch must be computed there."""
        scope = self.uops[start]
        for u in self.uops[start:]:
            for source in u.src:
                if source in self.waiting:
                    self.put(source)
            if u.op in (Ops.END, Ops.ENDIF) and scope in u.src[u.op is Ops.END :]:
                return

    def run(self) -> list[UOp]:
        for position, u in enumerate(self.uops):
            if self.can_wait(u):
                self.waiting.add(u)
            elif u.op is Ops.STORE and terms_of(u):
                self.sums.append(u)
            else:
                self.put_sums()
                if u.op in (Ops.RANGE, Ops.IF):
                    self.put_what_is_used_in(position)
                self.put(u)
        return list(self.ordered)


def reorder(uops: Sequence[UOp]) -> list[UOp]:
    return Orderer(uops).run()
