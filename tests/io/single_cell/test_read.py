"""The same cells give the same coordinates in every format, and a flawed file a message that names the flaw."""

import gzip
import os
import sys

import h5py
import numpy as np
import pandas as pd
import pytest

import clustrobust
from cell_files import made_up_cells, write_folder, write_h5, write_h5ad
from clustrobust.data.prepare_cells import opened, prepare_cells
from clustrobust.errors import ClustrobustError, InputError, TooLargeError
from clustrobust.io.single_cell import contents
from support import shared_file

CELLS = made_up_cells()


def with_main(convert):
    cells = CELLS.copy()
    cells.X = convert(cells.X)
    return cells


def as_table(path):
    CELLS.to_df().T.astype(int).to_csv(path, sep="\t", index_label="gene")
    return path


def quoted(path):
    path.write_text("".join(f'"{line}"\r\n' for line in path.read_text().splitlines()))
    return path


FORMATS = {
    "quoted by R": lambda at: quoted(write_folder(at, CELLS, old=True) / "barcodes.tsv").parent,
    "h5ad": lambda at: write_h5ad(at / "a.h5ad", CELLS),
    "by columns": lambda at: write_h5ad(at / "a.h5ad", with_main(lambda main: main.tocsc())),
    "dense": lambda at: write_h5ad(at / "a.h5ad", with_main(lambda main: main.toarray().astype(np.uint16))),
    "half precision": lambda at: write_h5ad(at / "a.h5ad", with_main(lambda main: main.toarray().astype(np.float16))),
    "misnamed": lambda at: write_h5ad(at / "a.h5ad", CELLS).rename(at / "a.dat"),
    "folder": lambda at: write_folder(at, CELLS, antibodies=3),
    "old folder": lambda at: write_folder(at, CELLS, old=True),
    "from GEO": lambda at: write_folder(write_folder(at, CELLS[:60], "GSM1_"), CELLS, "GSM2_") / "GSM2_matrix.mtx.gz",
    "outs": lambda at: write_folder(at / "filtered_feature_bc_matrix", CELLS).parent,
    "h5": lambda at: write_h5(at / "a.h5", CELLS, antibodies=3),
    "two genomes": lambda at: write_h5(at / "a.h5", CELLS, genomes=2),
    "table": lambda at: as_table(at / "a.tsv"),
}


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_same_coordinates_and_stays_unchanged(name, tmp_path, monkeypatch):
    expected = prepare_cells(CELLS, {})
    source = FORMATS[name](tmp_path)
    before = {file: (file.read_bytes(), file.stat().st_mtime_ns) for file in tmp_path.rglob("*.*")}
    monkeypatch.setattr(contents, "BLOCK_VALUES", 20_000)
    found = prepare_cells(source, {})
    assert found.data.items == CELLS.obs_names.tolist()
    assert found.data.matrix == pytest.approx(expected.data.matrix, abs=1e-6)
    assert (found.annotations.depths, found.record["warnings"]) == (CELLS.X.toarray().sum(axis=1).tolist(), [])
    assert {file: (file.read_bytes(), file.stat().st_mtime_ns) for file in tmp_path.rglob("*.*")} == before


def cut_off(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    return path


def holding(path, content):
    path.write_bytes(content)
    return path


def loom(path):
    with h5py.File(path, "w") as file:
        file["matrix"] = np.eye(3)
    return path


FLAWED = {
    "damaged, cut off": lambda at: cut_off(write_h5ad(at / "a.h5ad", CELLS)),
    "does not begin as an h5ad": lambda at: holding(at / "a.h5ad", b""),
    "check the path": lambda at: at / "absent.h5ad",
    "unpack it first": lambda at: holding(at / "a.gz", gzip.compress(write_h5ad(at / "a.h5ad", CELLS).read_bytes())),
    "Convert a loom": lambda at: loom(at / "a.loom"),
    "not one of Cell Ranger's": lambda at: at,
    "several matrices: 'GSM1_matrix": lambda at: write_folder(write_folder(at, CELLS, "GSM1_"), CELLS, "GSM2_"),
    "mtx is damaged or cut off": lambda at: cut_off(write_folder(at, CELLS, old=True) / "matrix.mtx"),
    "mtx.gz is damaged or cut off": lambda at: cut_off(write_folder(at, CELLS) / "matrix.mtx.gz"),
    r"190 cells and 300 features, but \d+ barcodes": lambda at: (
        cut_off(write_folder(at, CELLS, old=True) / "barcodes.tsv").parent
    ),
}


@pytest.mark.parametrize("message", FLAWED)
def test_a_flawed_file_is_refused_by_name(message, tmp_path):
    with pytest.raises(InputError, match=f"{tmp_path}.*{message}"):
        clustrobust.read(FLAWED[message](tmp_path))


@pytest.mark.parametrize("name", ["folder", "h5"])
def test_too_many_values_are_refused_before_they_are_read(name, tmp_path, monkeypatch):
    monkeypatch.setattr(contents, "MOST_VALUES", 100)
    with pytest.raises(TooLargeError, match="the limit is 100"):
        clustrobust.read(FORMATS[name](tmp_path))


@pytest.mark.parametrize("module", ["h5py", "anndata"])
def test_without_the_extra_the_message_says_what_to_install(module, tmp_path, monkeypatch):
    path = write_h5ad(tmp_path / "a.h5ad", CELLS)
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ClustrobustError, match=rf"a.h5ad needs {module}.*clustrobust\[cells\]"):
        clustrobust.read(path)


@pytest.mark.parametrize(
    ("name", "shape", "total", "refusal"),
    [
        ("10x_v1.h5", (12, 343), 12, "too few cells"),
        ("10x_v1_mtx", (12, 343), 12, "too few cells"),
        ("10x_v1_multiple_genomes.h5", (12, 686), 25, "too few cells"),
        ("10x_v3.h5", (1107, 507), 41549, None),
        ("10x_v3_mtx", (1107, 507), 41549, None),
        ("anndata_v0.7.0.h5ad", (30, 20), 285, "too few cells"),
        ("anndata_v0.7.8.h5ad", (30, 20), 302, "too few cells"),
        ("anndata_v0.11.4.h5ad", None, None, "no counts and no embedding"),
        ("cell_lines_pca.h5ad", None, None, None),
        ("pbmc68k_reduced.h5ad", (700, 765), -243.68, None),
    ],
)
@pytest.mark.filterwarnings("ignore:.*median cell")
def test_other_programs_files(name, shape, total, refusal):
    path = shared_file(f"cells/{name}")
    with opened(path, {}) as cells:
        main = cells.layers.get("X")
        assert (main and main.values.shape) == shape
        assert (main and sum(block.sum() for block in main.blocks())) == pytest.approx(total, abs=0.01)
    if refusal:
        with pytest.raises(InputError, match=f"{name}.*{refusal}"):
            clustrobust.read(path)
    else:
        assert clustrobust.read(path).index.equals(pd.Index(cells.barcodes))


def test_a_table_in_a_pipe_loses_nothing_to_the_test_for_cells():
    read_end, write_end = os.pipe()
    os.write(write_end, b"gene\ta\tb\tc\n" + b"".join(b"g%d\t-1\t0.5\t%d\n" % (row, row) for row in range(5)))
    os.close(write_end)
    assert clustrobust.read(f"/dev/fd/{read_end}").shape == (5, 3)
    os.close(read_end)
