"""Made-up single cells, and their files in each format."""

import gzip

import anndata
import h5py
import numpy as np
import pandas as pd
from scipy.io import mmwrite
from scipy.sparse import csc_matrix, csr_matrix


def made_up_cells(seed=0, sizes=(90, 60, 40), genes=300, depths=600):
    """Counts, in which type t has eight times as much of genes 20 t to 20 t + 19."""
    rng = np.random.default_rng(seed)
    types = np.repeat(np.arange(len(sizes)), sizes)
    rates = rng.uniform(0.3, 2, genes) * np.where(np.arange(genes) // 20 == types[:, None], 8, 1)
    rates *= (depths * rng.uniform(0.8, 1.2, len(types)) / rates.sum(axis=1))[:, None]
    obs = pd.DataFrame(
        {"cell_type": [f"type {number}" for number in types], "batch": rng.choice(["a", "b"], len(types))},
        index=[f"AAC{number}-1" for number in range(len(types))],
    )
    var = pd.DataFrame(index=[f"G{number}" for number in range(genes)])
    return anndata.AnnData(csr_matrix(rng.poisson(rates).astype(np.float32)), obs, var)


def logged(counts):
    dense = counts.toarray().astype(float)
    return csr_matrix(np.log1p(1e4 * dense / dense.sum(axis=1, keepdims=True)))


def write_h5ad(path, cells):
    with anndata.settings.override(allow_write_nullable_strings=True):
        cells.copy().write_h5ad(path)
    return path


def write_folder(folder, cells, prefix="", old=False, antibodies=0):
    """As Cell Ranger 3 writes it, or else as its earlier versions do."""
    folder.mkdir(parents=True, exist_ok=True)
    counts, features = _with_antibodies(cells, antibodies)
    opener, ending = (open, "") if old else (gzip.open, ".gz")
    with opener(folder / f"{prefix}matrix.mtx{ending}", "wb") as stream:
        mmwrite(stream, counts)
    lists = {"genes" if old else "features": ["\t".join(row[: 2 if old else 3]) for row in features]}
    for name, lines in (lists | {"barcodes": cells.obs_names}).items():
        with opener(folder / f"{prefix}{name}.tsv{ending}", "wt") as stream:
            stream.writelines(f"{line}\n" for line in lines)
    return folder


def write_h5(path, cells, genomes=0, antibodies=0):
    """With `genomes`, in the old layout, which has a group for each."""
    counts, features = _with_antibodies(cells, antibodies)
    with h5py.File(path, "w") as file:
        for number, rows in enumerate(np.array_split(np.arange(len(features)), genomes or 1)):
            group, part = file.create_group(f"genome{number}" if genomes else "matrix"), csc_matrix(counts[rows])
            group.update({"data": part.data, "indices": part.indices, "indptr": part.indptr, "shape": part.shape})
            group["barcodes"] = np.array(cells.obs_names.tolist(), "S")
            names = ("genes", "gene_names") if genomes else ("features/id", "features/name", "features/feature_type")
            group.update(dict(zip(names, np.array(features, "S")[rows].T, strict=False)))
    return path


def _with_antibodies(cells, count):
    features = [(f"ID_{name}", name, "Gene Expression") for name in cells.var_names]
    features += [(f"AB{number}", f"AB{number}", "Antibody Capture") for number in range(count)]
    proteins = np.random.default_rng(0).integers(9000, size=(count, cells.n_obs))
    return csr_matrix(np.vstack([cells.X.toarray().T, proteins]).astype(int)), features
