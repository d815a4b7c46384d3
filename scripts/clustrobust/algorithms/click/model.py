"""CLICK's model: one normal distribution for the similarities of mates, and one for all other pairs."""

import math
from typing import NamedTuple

import numpy as np

from clustrobust.arrays import Floats
from clustrobust.errors import NotApplicableError
from clustrobust.kernels import kernel
from clustrobust.parallel import generator

SAMPLED_PAIRS = 200_000
LEAST_SD = 0.01
LEAST_SHARE, MOST_SHARE = 1e-4, 0.5
TOLERANCE, MOST_ITERATIONS = 1e-7, 200
CHUNK = 1000  # this many factors of at most 2 multiply without overflow


class Curve(NamedTuple):
    """The weight of similarity S is (a x + b) x + c, where x is S clipped to [low, high]."""

    a: float
    b: float
    c: float
    low: float
    high: float

    def __call__(self, similarity: float) -> float:
        x = min(max(similarity, self.low), self.high)
        return (self.a * x + self.b) * x + self.c


class Model(NamedTuple):
    share: float  # of pairs that are mates
    mate_mean: float
    mate_sd: float
    other_mean: float
    other_sd: float

    def curve(self) -> Curve:
        """The log odds of being mates, held level where the parabola would fall as similarity rises."""
        mate, other = self.mate_sd**-2, self.other_sd**-2
        a, b = (other - mate) / 2, self.mate_mean * mate - self.other_mean * other
        prior = math.log(self.share * self.other_sd / ((1 - self.share) * self.mate_sd))
        c = prior + (self.other_mean**2 * other - self.mate_mean**2 * mate) / 2
        return Curve(a, b, c, -b / (2 * a) if a > 0 else -math.inf, -b / (2 * a) if a < 0 else math.inf)

    def describe(self) -> str:
        a, b, c, *_ = curve = self.curve()
        where = "everywhere" if curve(-1) > 0 else f"above r = {-2 * c / (b + math.sqrt(b * b - 4 * a * c)):.2f}"
        return (
            f"Fitted model: {self.share:.1%} of pairs are mates with r = {self.mate_mean:.2f} (sd {self.mate_sd:.2f}), "
            f"the rest have r = {self.other_mean:.2f} (sd {self.other_sd:.2f}); weights are positive {where}."
        )


def pair_similarities(profiles: Floats, seed: int) -> Floats:
    """The similarities of all pairs of unit rows, or of SAMPLED_PAIRS drawn with replacement if there are more."""
    items = len(profiles)
    if items * (items - 1) // 2 <= SAMPLED_PAIRS:
        return (profiles @ profiles.T)[np.triu_indices(items, 1)]
    random = generator(seed, "click", "pairs")
    first = random.integers(items, size=SAMPLED_PAIRS)
    second = (first + random.integers(1, items, size=SAMPLED_PAIRS)) % items
    pieces = zip(first.reshape(-1, CHUNK), second.reshape(-1, CHUNK), strict=True)
    return np.concatenate([np.einsum("ij,ij->i", profiles[one], profiles[other]) for one, other in pieces])


def fit(similarities: Floats) -> Model:
    """Two-component Gaussian EM, starting with the upper half of the similarities as mates."""
    count = len(similarities)
    everything = _moments(similarities)
    model = _maximise(_moments(np.partition(similarities, count // 2)[count // 2 :]), everything)
    previous = -math.inf
    for _ in range(MOST_ITERATIONS):
        *mates, gain = _expect(similarities, *model.curve()[:3])
        # Per pair and up to a constant: the likelihood were no pair mates, and what the mates add to it.
        mean, sd = model.other_mean, model.other_sd
        squares = everything[2] - 2 * mean * everything[1] + count * mean**2
        likelihood = math.log((1 - model.share) / sd) + (gain - squares / (2 * sd**2)) / count
        if abs(likelihood - previous) < TOLERANCE:
            break
        previous, model = likelihood, _maximise(np.array(mates), everything)
    if not (model.mate_mean > model.other_mean and model.curve()(1) > 0):
        raise NotApplicableError("CLICK's model finds no group of similar pairs (mates) among the correlations.")
    return model


def _moments(values: Floats) -> Floats:
    return np.array([len(values), values.sum(), values @ values])


def _maximise(mates: Floats, everything: Floats) -> Model:
    def normal(moments: Floats) -> tuple[float, float]:
        mean, square = (moments[1:] / max(moments[0], 1e-12)).tolist()
        return mean, math.sqrt(max(square - mean**2, LEAST_SD**2))

    share = min(max(float(mates[0] / everything[0]), LEAST_SHARE), MOST_SHARE)
    return Model(share, *normal(mates), *normal(everything - mates))


@kernel(fastmath=True, error_model="numpy")
def _expect(similarities: Floats, a: float, b: float, c: float) -> tuple[float, float, float, float]:
    """The mates' expected count, sum and sum of squares, and the sum of log(1 + odds of being mates)."""
    count = total = squares = gain = 0.0
    for first in range(0, len(similarities), CHUNK):
        chunk, product = similarities[first : first + CHUNK], 1.0
        for i in range(len(chunk)):
            s = chunk[i]
            log_odds = (a * s + b) * s + c
            # exp(-|log odds|) to 12 digits, as the 256th power of a series: unlike a call to exp, this vectorises.
            x = -min(abs(log_odds), 40.0) / 256
            series = 1 / 24 + x * (1 / 120 + x * (1 / 720 + x * (1 / 5040 + x * (1 / 40320 + x / 362880))))
            lesser = 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * series)))
            for _ in range(8):
                lesser *= lesser
            mate = (1.0 if log_odds > 0 else lesser) / (1 + lesser)
            count += mate
            total += mate * s
            squares += mate * s * s
            gain += max(log_odds, 0.0)
            product *= 1 + lesser
        gain += math.log(product)
    return count, total, squares, gain
