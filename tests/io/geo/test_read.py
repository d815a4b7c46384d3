import gzip

import numpy as np
import pandas as pd
import pytest

from clustrobust.errors import InputError
from clustrobust.io.read import read_source
from geo_server import series_file, soft_file
from support import shared_file

MATRIX = np.array([[1.5, 2, np.nan], [-4, 5, 6], [7, np.nan, 9], [1, 2, 3]])
IDS = ["NA", "007", "1e5", "#7"]
SOFT = gzip.decompress(soft_file("GDS1", MATRIX, ids=IDS)).decode()
SERIES = gzip.decompress(series_file("GSE1", MATRIX, ids=IDS)).decode()


def source_of(tmp_path, text):
    (tmp_path / "file").write_text(text)
    return read_source(tmp_path / "file")


@pytest.mark.parametrize("text", [SOFT, SERIES, SERIES.replace("\t\n", "\n"), SOFT.replace("\n", "\t\t\r\n")])
def test_values_and_ids(tmp_path, text):
    source = source_of(tmp_path, text)
    assert (source.items, source.samples) == (IDS, ["GSM1", "GSM2", "GSM3"])
    assert source.organism == "Saccharomyces cerevisiae"
    np.testing.assert_array_equal(source.matrix, MATRIX)


def test_symbols_and_value_type(tmp_path):
    source = source_of(tmp_path, SOFT.replace("GENE1", "--Control"))
    assert (source.symbols, source.value_type) == (["GENE0", "", "GENE2", "GENE3"], "log2 ratio")


@pytest.mark.parametrize("text", [SOFT, SERIES])
def test_a_file_cut_anywhere_is_refused(tmp_path, text):
    for length in range(0, len(text) - 1, 3):
        with pytest.raises(InputError):
            source_of(tmp_path, text[:length])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (SOFT.replace("feature_count = 4", "feature_count = 5"), "declares 5 rows, but the table has 4"),
        (SOFT.replace("sample_count = 3", "sample_count = 2"), "declares 2 samples"),
        (SOFT.replace("-4.0", "oops"), r"row '007'\), column 'GSM1': 'oops'"),
        (SERIES.replace('"4"', '"9"'), "declares 9 rows"),
        (SERIES.replace("GSM3", "GSM8", 1), "'GSM3', 'GSM8'"),
        ("^DATABASE = Geo\n^SERIES = GSE1\n", "use its series matrix"),
    ],
)
def test_disagreement_with_the_header(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        source_of(tmp_path, text)


def test_series_without_rows(tmp_path):
    with pytest.raises(InputError, match=r"3 samples but no rows.*RNA-seq"):
        source_of(tmp_path, gzip.decompress(series_file("GSE1", MATRIX[:0])).decode())


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("GDS100.soft.gz", (5764, 8)),
        ("GDS2003_full.soft.gz", (5617, 30)),
        ("GDS2047.soft.gz", (12488, 12)),
        ("GDS2308.soft.gz", (22575, 18)),
        ("GDS3198.soft.gz", (9335, 6)),
        ("GDS507.soft.gz", (22645, 17)),
        ("GDS5652.soft.gz", (4100, 6)),
        ("GSE19161_series_matrix.txt.gz", (658, 61)),
        ("GSE3431_series_matrix.txt.gz", (9335, 36)),
        ("GDS2002_export.csv.gz", (5617, 30)),
        ("spellman-combined.txt.gz", (6178, 77)),
        ("yeast_cellcycle_rnaseq_counts.tsv.gz", (6692, 50)),
    ],
)
def test_real_files_against_pandas(name, shape):
    path = shared_file(name)
    with gzip.open(path, "rt", errors="replace") as stream:
        above = next(at for at, line in enumerate(stream) if line[0] not in "^!#\n")
    frame = pd.read_csv(
        path, sep="," if ".csv" in name else "\t", skiprows=above, nrows=shape[0], index_col=0, low_memory=False
    )
    frame = frame.filter(regex="^GSM") if ".soft" in name else frame.dropna(axis=1, how="all")
    source = read_source(path)
    assert source.matrix.shape == shape
    assert (source.items, source.samples) == (list(frame.index.astype(str)), list(frame.columns))
    np.testing.assert_allclose(source.matrix, frame, rtol=1e-12)
