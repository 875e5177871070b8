"""A modelled σ in JAX, with ``fit``'s own power series in place of the rows."""

import jax
import jax.numpy as jnp
import numpy as np

from bayesbook.arrays import Matrix, Vector
from bayesbook.regression.fitting.blas import one_blas_thread
from bayesbook.regression.fitting.weighted_sums import WeightedSums
from benchmarks.jax_models import Data


def prepare(X: Matrix, y: Vector, Z: Matrix, mode: Vector, root: Matrix) -> Data:
    """What ``density`` needs. Z is an intercept and two predictors."""
    axes = np.linalg.cholesky(Z.T @ Z / len(Z), upper=True)
    rows = np.vstack([X.T, y - X @ mode[:-3]]).T
    sums = WeightedSums(rows, (np.linalg.inv(axes).T @ Z.T).T)
    with one_blas_thread():
        sums.expand_around(axes @ mode[-3:], axes @ root[-3:])
    series, (down, across) = sums.expansion.series, sums.pairs
    _, first, second = series.exponents.T[:, :, None]
    moments = np.zeros((series.degree + 1,) * 2 + (rows.shape[1],) * 2)
    moments[first, second, down, across] = sums.expansion.moments * np.where(down > across, 2, 1)
    return mode, axes, series.middle, moments, Z.sum(axis=0)


def density(data: Data, point: jax.Array) -> jax.Array:
    mode, axes, middle, moments, Z_total = data
    move = point - mode
    a, line = -2 * axes @ move[-3:], jnp.append(-move[:-3], 1)
    u, v = jnp.stack([a[1:] ** power for power in range(len(moments))]).T
    squares = (
        jnp.outer(u, v).ravel() @ moments.reshape(len(u) ** 2, -1) @ jnp.outer(line, line).ravel()
    )
    return -Z_total @ point[-3:] - 0.5 * jnp.exp(a @ middle) * squares
