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


def two_classes_and_an_outlier(seed=0):
    """Samples 0-9 and 10-19 are two clear classes. Sample 0 is very noisy."""
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(300, 2))[:, np.arange(20) // 10] + rng.normal(size=(300, 20))
    values[:, 0] += rng.normal(0, 5, 300)
    return table(values)


def cells(sizes, empty=0, seed=0):
    """Counts, cells x genes, of types of these sizes; then `empty` droplets of about ten counts."""
    rng = np.random.default_rng(seed)
    profiles = np.tile(np.exp(rng.normal(0, 1.5, 1000)), (len(sizes), 1))
    for kind in range(1, len(sizes)):
        profiles[kind, 100 * kind : 100 * kind + 100] *= 8
    kinds = np.r_[np.repeat(range(len(sizes)), sizes), [0] * empty].astype(int)
    depth = np.r_[rng.lognormal(np.log(2000), 0.3, sum(sizes)), rng.lognormal(np.log(10), 0.8, empty)]
    means = profiles[kinds] / profiles[kinds].sum(axis=1, keepdims=True) * depth[:, None]
    return rng.poisson(rng.gamma(10, means / 10)).astype("float32")


def cohort(sizes, shift=1, seed=0, genes=150):
    """Classes of samples of these sizes, on top of correlated noise; and each sample's class."""
    rng, classes = np.random.default_rng(seed), np.repeat(np.arange(len(sizes)), sizes)
    noise = (
        rng.normal(size=(genes, len(classes))) + rng.normal(size=(genes, 2)) @ rng.normal(size=(2, len(classes))) / 4
    )
    matrix = shift * rng.normal(size=(genes, len(sizes)))[:, classes] + noise + rng.normal(8, 3, (genes, 1))
    return pd.DataFrame(matrix).rename(index="g{}".format, columns="s{}".format), classes
