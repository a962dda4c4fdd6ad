from __future__ import annotations

import numpy as np
import pytest

import hip2py
from hip2py.lang import Array, Ptr, Struct, constant_var, f32, kernel, threadIdx

weights = constant_var(f32, 2, 2, init=np.arange(4).reshape(2, 2) / 2)


@kernel
def weigh(out: Ptr[f32]) -> None:
    out[threadIdx.x] = weights[1][threadIdx.x]


class Node(Struct):
    next: Node


class Untyped(Struct):
    count: int


class Endless(Struct):
    items: Array[f32]


def test_a_numpy_array_initialises_a_variable():
    out = np.zeros(2, np.float32)
    weigh[1, 2](out)
    assert out.tolist() == [1, 1.5]


@pytest.mark.parametrize(
    ("struct", "words"),
    [(Node, r"use Ptr\[Node\]"), (Untyped, "in Untyped: 'int' is not a type"), (Endless, "needs a length")],
)
def test_a_struct_that_has_no_layout_says_why(struct, words):
    with pytest.raises(hip2py.Hip2pyError, match=words):
        hip2py.dtype(struct)
