"""The noise baseline's data."""

from dataclasses import replace

from clustrobust.data.expression import Expression
from clustrobust.parallel import generator


def shuffle_within_rows(expression: Expression, seed: int) -> Expression:
    """Permute each row on its own, gaps included: items keep their level and spread, and lose their correlations."""
    return replace(expression, matrix=generator(seed, "shuffle").permuted(expression.matrix, axis=1))
