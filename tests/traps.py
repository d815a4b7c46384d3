"""Generated matrices whose right answer is known, and easily missed."""

import numpy as np
import pandas as pd


def table(values):
    return pd.DataFrame(values).add_prefix("s").add_prefix("g", axis=0).rename_axis("gene")


def independent_genes(seed=0, genes=1500, samples=20):
    """No two genes are co-regulated, so the verdict is `no structure`. Each has one technical effect."""
    rng = np.random.default_rng(seed)
    level = np.exp(rng.normal(4, 1.8, (genes, 1)))

    def noise():
        return rng.normal(size=(genes, samples))

    def counts(mean):
        return rng.poisson(rng.gamma(20, mean / 20))

    dominated, share = level * np.ones(samples), rng.uniform(0.05, 0.4, samples)
    dominated[0] = level.sum() * share / (1 - share)
    half = noise()[:, : samples // 2]
    return {
        "one gene takes 5-40% of the reads": table(counts(dominated)),
        "one library has 3% of the depth": table(counts(level * np.r_[0.03, np.ones(samples - 1)])),
        "counts with no zeros, depth 1.8-fold": table(
            counts(np.exp(rng.normal(6, 1, (genes, 1))) * np.geomspace(1, 1.8, samples))
        ),
        "one sample has 8 times the noise": table(noise() * np.r_[8, np.ones(samples - 1)]),
        "logs with an offset for each sample": table(np.log(level) + 0.3 * noise() + rng.normal(0, 0.3, samples)),
        "each sample twice, and no sample table": table(np.hstack([half, half + rng.normal(0, 0.2, half.shape)])),
    }


def three_conditions(seed=0, replicates=3):
    """Genes 0-49, 50-99 and 100-149 each rise in one condition, and 150-199 fall in the first. The rest are noise."""
    rng, condition = np.random.default_rng(seed), np.repeat(range(3), replicates)
    values = rng.normal(0, 0.3, (400, len(condition)))
    values[:150] += 3 * (np.arange(150)[:, None] // 50 == condition)
    values[150:200] -= 3 * (condition == 0)
    data = table(values)
    return data, pd.DataFrame({"sample": data.columns, "condition": [f"c{c}" for c in condition]})
