"""Arithmetic on short vectors that makes no new arrays once compiled.

In compiled code, making an array of three numbers takes longer than a whole leapfrog step should.
So each one-line function here has a twin in ``LOOPS``, which numba compiles in its place.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from bayesbook.arrays import Matrix, Vector


def assign(target: Vector, source: Vector) -> None:
    target[:] = source


def assign_result(target: Vector, function: Callable[[Vector], Vector], theta: Vector) -> None:
    target[:] = function(theta)


def add(theta: Vector, jump: Vector, out: Vector) -> Vector:
    return np.add(theta, jump, out)


def add_product(target: Vector, scale: float, matrix: Matrix, vector: Vector) -> None:
    target += scale * matrix.dot(vector)


def squared_length(vector: Vector) -> float:
    return float(vector.dot(vector))


def lend(theta: Vector, spare: Vector) -> Vector:
    """A copy for a user's function, which may edit it. A plain function may also keep it."""
    return theta.copy()


def lend_sum(theta: Vector, jump: Vector, spare: Vector) -> Vector:
    """The same for ``theta + jump``."""
    return theta + jump


def _assign(target: Vector, source: Vector) -> None:
    for i in range(len(target)):
        target[i] = source[i]


def _assign_result(target: Vector, function: Callable[[Vector], Vector], theta: Vector) -> None:
    result = function(theta)
    for i in range(len(target)):
        target[i] = result[i]


def _add_product(target: Vector, scale: float, matrix: Matrix, vector: Vector) -> None:
    for i in range(len(target)):
        total = 0.0
        for j in range(len(vector)):
            total += matrix[i, j] * vector[j]
        target[i] += scale * total


def _squared_length(vector: Vector) -> float:
    total = 0.0
    for i in range(len(vector)):
        total += vector[i] ** 2
    return total


def _lend(theta: Vector, spare: Vector) -> Vector:
    assign(spare, theta)
    return spare


def _add(theta: Vector, jump: Vector, out: Vector) -> Vector:
    for i in range(len(out)):
        out[i] = theta[i] + jump[i]
    return out


LOOPS: dict[Callable[..., Any], Callable[..., Any]] = {
    assign: _assign,
    assign_result: _assign_result,
    add_product: _add_product,
    squared_length: _squared_length,
    lend: _lend,
    lend_sum: _add,
    add: _add,
}
