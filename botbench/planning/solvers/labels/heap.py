"""A binary heap in an array. Slot 0 holds the size, as its `item`."""

import numpy as np
from numpy.typing import NDArray

from botbench.core.compiling import inlined

Heap = NDArray[np.void]
SLOT = np.dtype([("key", "i8"), ("tie", "f8"), ("item", "i8")], align=True)


def new_heap(capacity: int) -> Heap:
    return np.zeros(capacity + 1, SLOT)


@inlined
def heap_size(heap: Heap) -> int:
    return heap[0]["item"]


@inlined
def _precedes(key: int, tie: float, slot: np.void) -> bool:
    return (key < slot["key"]) | ((key == slot["key"]) & (tie < slot["tie"]))


@inlined
def push(heap: Heap, key: int, tie: float, item: int) -> None:
    heap[0]["item"] += 1
    hole = heap_size(heap)
    while hole > 1 and _precedes(key, tie, heap[hole >> 1]):
        heap[hole] = heap[hole >> 1]
        hole >>= 1
    slot = heap[hole]
    slot["key"], slot["tie"], slot["item"] = key, tie, item


@inlined
def pop(heap: Heap) -> int:
    item, size = heap[1]["item"], heap_size(heap)
    last = heap[size]
    heap[0]["item"] -= 1
    hole, child = 1, 2
    while child < size:
        child += _precedes(heap[child + 1]["key"], heap[child + 1]["tie"], heap[child])
        if not _precedes(heap[child]["key"], heap[child]["tie"], last):
            break
        heap[hole] = heap[child]
        hole, child = child, 2 * child
    heap[hole] = last
    return item
