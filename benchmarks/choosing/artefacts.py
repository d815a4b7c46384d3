"""Generated genes with one technical effect each, which makes unrelated genes look correlated."""

import numpy as np
import pandas as pd

from clustrobust._utils.arrays import Floats, Ints

EFFECTS = {
    "dominant gene": "one gene takes 5 to 40% of the reads",
    "shallow library": "one library has 3% of the depth",
    "uneven depth": "counts without zeros, whose depth varies 1.8-fold",
    "noisy sample": "one sample has 8 times the noise",
    "offsets": "log values with an offset for each sample",
    "duplicates": "each sample twice, and no sample table",
}
GENES, SAMPLES, MODULE_SIZE = 1500, 20, 100
NOISE = 0.3  # the standard deviation of a gene's natural logarithm
SIGNAL = 2.5  # that of a module's pattern, as a multiple of the noise


def with_effect(effect: str, seed: int, modules: int = 0) -> tuple[pd.DataFrame, Ints]:
    """Counts or log values as a file would have them, and each gene's module, which is -1 for an independent gene."""
    rng = np.random.default_rng(seed)
    truth = np.full(GENES, -1)
    truth[GENES - modules * MODULE_SIZE :] = np.repeat(range(modules), MODULE_SIZE)
    # Orthogonal patterns, as random ones in so few samples would often be alike. The last is that of no module.
    distinct = SAMPLES // 2 if effect == "duplicates" else SAMPLES
    patterns = np.linalg.qr(np.c_[np.ones(distinct), rng.normal(size=(distinct, modules))])[0][:, 1:].T
    signal = NOISE * SIGNAL * np.sqrt(distinct) * np.vstack([patterns, np.zeros(distinct)])[truth]
    levels, noise = rng.normal(4, 1.8, (GENES, 1)), rng.normal(0, NOISE, signal.shape)
    levels[truth >= 0] = rng.normal(6, 1, (modules * MODULE_SIZE, 1))  # or counting noise would hide the pattern

    def counts(logs: Floats) -> Ints:
        return rng.poisson(rng.gamma(20, np.exp(logs + signal) / 20))

    values: Floats | Ints
    match effect:
        case "dominant gene":
            logs, share = levels + np.zeros(SAMPLES), rng.uniform(0.05, 0.4, SAMPLES)
            logs[0] = np.log(np.exp(levels).sum() * share / (1 - share))
            values = counts(logs)
        case "shallow library":
            values = counts(levels + np.log([0.03] + [1] * (SAMPLES - 1)))
        case "uneven depth":
            values = counts(rng.normal(6, 1, (GENES, 1)) + np.linspace(0, np.log(1.8), SAMPLES))
        case "noisy sample":
            values = signal + noise * ([8] + [1] * (SAMPLES - 1))
        case "offsets":
            values = levels + signal + noise + rng.normal(0, NOISE, SAMPLES)
        case _:
            values = np.hstack([signal + noise, signal + noise + rng.normal(0, 0.2 * NOISE, noise.shape)])
    return pd.DataFrame(values).rename(index="g{}".format, columns="s{}".format), truth
