"""Generated genes, some in known modules and the rest noise."""

import numpy as np
import pandas as pd

from clustrobust._utils.arrays import Ints


def planted(genes: int, samples: int, modules: int, seed: int) -> tuple[pd.DataFrame, Ints]:
    """The matrix and each gene's module, which is -1 for the half that are noise.

    Modules differ up to fivefold in size. A gene's correlation with its module's pattern is from 0.6 to 0.9.
    """
    rng = np.random.default_rng(seed)
    shares = np.linspace(1, 5, modules)
    truth = np.full(genes, -1)
    truth[: genes // 2] = rng.choice(modules, genes // 2, p=shares / shares.sum())
    truth = rng.permutation(truth)
    strength = np.where(truth >= 0, rng.uniform(0.6, 0.9, genes), 0)[:, None]
    patterns, noise = rng.normal(size=(modules, samples)), rng.normal(size=(genes, samples))
    matrix = strength * patterns[truth] + np.sqrt(1 - strength**2) * noise
    return pd.DataFrame(matrix).rename(index="g{}".format, columns="s{}".format), truth
