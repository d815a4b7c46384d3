"""Samples and cells in two dimensions, for drawing only. Each function gives a name for its view, and the places."""

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE
from sklearn.neighbors import KNeighborsRegressor

from clustrobust._utils.arrays import Floats
from clustrobust.data.expression import Expression
from clustrobust.io.sample_table import Annotations

LANDMARKS, LANDMARKS_OF_CLUSTER = 1500, 15
NEIGHBOURS = 5


def of_samples(data: Expression) -> tuple[str, Floats]:
    return "the first two principal components", PCA(2, random_state=0).fit_transform(data.matrix)


def of_cells(data: Expression, known: Annotations, clusters: pd.Series) -> tuple[str, Floats]:
    """The file's own picture, or else a t-SNE. On two principal components, most of a dozen types would overlap."""
    if known.picture:
        return f"the file's own {known.picture_name}", np.array(known.picture)[data.rows]
    # A small cluster has landmarks too, or its cells would be drawn inside another.
    shuffled = clusters.iloc[data.rows].reset_index(drop=True).sample(frac=1, random_state=0)
    chosen = np.union1d(shuffled.index[:LANDMARKS], shuffled.groupby(shuffled).head(LANDMARKS_OF_CLUSTER).index)
    points = np.pad(data.matrix, [(0, 0), (0, 1)])  # an embedding may have one dimension
    places = TSNE(max_iter=500, random_state=0).fit_transform(points[chosen])
    if len(chosen) == len(points):
        return "a t-SNE", places
    placed = KNeighborsRegressor(NEIGHBOURS, weights="distance").fit(points[chosen], places).predict(points)
    return f"a t-SNE of {len(chosen):,} of them, with each other cell placed among its {NEIGHBOURS} nearest", placed
