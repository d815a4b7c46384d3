"""Whether to start from a file's counts, its own embedding, or values that were normalised already."""

import re
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from clustrobust.data.notes import listing
from clustrobust.data.single_cell.contents import Cells, Layer
from clustrobust.data.single_cell.scales import COUNTS, LINEAR, LOGGED, SCALED, likely_scale
from clustrobust.errors import InputError
from clustrobust.schema import unknown

PICTURE = 3  # an embedding with no more dimensions is meant for drawing
_PREFERRED = (COUNTS, LINEAR, LOGGED, SCALED)
_PARTIAL = re.compile("spliced|ambiguous|nascent|mature|velocity", re.IGNORECASE)  # RNA velocity's layers
_PICTURES = re.compile("umap|tsne", re.IGNORECASE)
_PCA = ("x_pca", "pca")


class Start(NamedTuple):
    layer: Layer | None  # the genes' values, which also give depths and markers
    embedding: str | None


def find_start(cells: Cells, layer: str | None, embedding: str | None) -> Start:
    """What is named; or else counts; or else the file's embedding; or else its least processed values."""
    for flag, name, known in (("layer", layer, cells.layers), ("embedding", embedding, cells.embeddings)):
        if name and name not in known:
            fault = unknown(flag, name, known) if known else f"it has no {flag}. Leave the option out."
            raise InputError(f"{cells.place}: --{flag} {name}: {fault}")
    if layer:
        return Start(cells.layers[layer], embedding)
    scales = {own: likely_scale(own) for own in cells.layers.values() if not _PARTIAL.search(own.name)}
    best = min(scales, key=lambda own: (_PREFERRED.index(scales[own]), "count" not in own.name.lower()), default=None)
    if not embedding and (best is None or scales[best] != COUNTS):
        embedding = _evident_embedding(cells)
    if best is None and embedding is None:
        flags = {"--layer": list(cells.layers), "--embedding": list(cells.embeddings)}
        remedy = [f"give {flag} one of {listing(names)}" for flag, names in flags.items() if names]
        raise InputError(
            f"{cells.place} has no counts and no embedding such as X_pca. Save the counts in X, or "
            f"{', or '.join(remedy) or 'principal components in obsm'}."
        )
    return Start(best, embedding)


def other_embeddings(cells: Cells) -> list[str]:
    return [name for name, values in cells.embeddings.items() if values.shape[1] > PICTURE]


def picture_of(cells: Cells) -> tuple[str, list[list[float]] | None]:
    """The name of the file's UMAP or t-SNE, and each cell's place in it."""
    for name, values in sorted(cells.embeddings.items(), key=lambda entry: "umap" not in entry[0].lower()):
        if _PICTURES.search(name) and 1 < values.shape[1] <= PICTURE:
            with suppress(TypeError, ValueError):  # it is only for drawing
                return name, np.asarray_chkfinite(values, float)[:, :2].round(4).tolist()
    return "", None


def _evident_embedding(cells: Cells) -> str | None:
    """obsm also holds what is no embedding, such as antibodies' counts. scanpy begins an embedding's name with X_."""
    if pca := [name for name in cells.embeddings if name.lower() in _PCA]:
        return pca[0]
    named = [name for name in other_embeddings(cells) if name.startswith("X_")]
    if len(named) > 1:
        raise InputError(
            f"{cells.place} has no counts, and several embeddings. Give --embedding one of {listing(named)}."
        )
    return next(iter(named), None)
