"""Synthetic data: shuffled rows for the noise baseline, and well-separated clusters for the study of noise."""

import math
from dataclasses import replace

import numpy as np

from clustrobust._utils.arrays import Floats, Ints
from clustrobust.data.expression import Expression
from clustrobust.parallel import generator

_FEATURES = 12
_CENTRE_LENGTH = 10.0
# For each shape: the number of points, and the radius of the ball around the centre that holds them.
_CLUSTERS = {
    "ball": (250, 2.0),
    "rod": (200, 2.0),
    "disc": (150, 1.5),
    "ring": (120, 1.8),
    "arc": (100, 2.0),
    "shell": (80, 1.2),
    "knot": (60, 0.4),
    "cloud": (40, 2.0),
}


def shuffle_within_rows(expression: Expression, seed: int) -> Expression:
    """Permute each row separately, with its missing values. Genes keep their mean and variance, but not correlation."""
    return replace(expression, matrix=generator(seed, "shuffle").permuted(expression.matrix, axis=1))


def generate(seed: int) -> tuple[list[str], list[str], Floats, Ints]:
    """Well-separated clusters that differ in size, shape and density.

    Returns row names, sample names, a 1,000 x 12 matrix in shuffled row order, and each row's true cluster.

    The centres have mean zero and are orthogonal, and no point is further from its centre than a fifth of the
    centre's length. So, whatever the seed, two points of one cluster are at most 4 apart and have r >= 0.92,
    and two points of different clusters are at least 10 apart and have |r| < 0.4.
    """
    rng = generator(seed, "separated")
    basis = np.linalg.qr(np.column_stack([np.ones(_FEATURES), rng.normal(size=(_FEATURES, len(_CLUSTERS)))]))[0]
    names, blocks = [], []
    for centre, (name, (size, radius)) in zip(basis.T[1:], _CLUSTERS.items(), strict=True):
        points = _points_in_shape(name, size, rng)
        axes = np.linalg.qr(rng.normal(size=(_FEATURES, points.shape[1])))[0]
        offsets = 0.9 * points @ axes.T + 0.1 * _ball(size, _FEATURES, rng)  # thin shapes get some thickness
        blocks.append(_CENTRE_LENGTH * centre + radius * offsets)
        names += [f"{name}_{number + 1:03d}" for number in range(size)]
    labels = np.repeat(np.arange(len(blocks)), [len(block) for block in blocks])
    order = rng.permutation(len(names))
    samples = [f"feature_{number + 1:02d}" for number in range(_FEATURES)]
    return [names[row] for row in order], samples, np.vstack(blocks)[order], labels[order]


def _points_in_shape(name: str, size: int, rng: np.random.Generator) -> Floats:
    """Points within the unit ball, in as many dimensions as the shape has."""
    match name:
        case "rod":
            return _ball(size, 1, rng)
        case "disc":
            return _ball(size, 2, rng)
        case "ring":
            return _sphere(size, 2, rng)
        case "shell":
            return _sphere(size, 3, rng)
        case "arc":
            angles = rng.uniform(0, math.pi, size)
            return np.column_stack([np.cos(angles), np.sin(angles)])
        case _:
            return _ball(size, _FEATURES, rng)


def _sphere(size: int, dimensions: int, rng: np.random.Generator) -> Floats:
    directions = rng.normal(size=(size, dimensions))
    return directions / np.linalg.norm(directions, axis=1, keepdims=True)


def _ball(size: int, dimensions: int, rng: np.random.Generator) -> Floats:
    return _sphere(size, dimensions, rng) * rng.random((size, 1)) ** (1 / dimensions)
