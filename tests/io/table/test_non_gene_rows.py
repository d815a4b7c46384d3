"""Rows that are not genes."""

import numpy as np
import pandas as pd
import pytest

from clustrobust.errors import InputError
from clustrobust.io.patterns import Patterns
from clustrobust.io.read import read_source
from clustrobust.io.source import ReadOptions
from tests.support import CASES

MEASURED = pd.DataFrame(np.random.default_rng(0).lognormal(3, 1, (40, 6))).add_prefix("s").add_prefix("g", axis=0)
COUNTS = MEASURED.round().astype(int)
GCT = "#1.3\n2\t3\t1\t1\nid\tsymbol\ta\tb\tc\ndose\tna\t1\t2\t3\nx\tTP53\t1\t2\t3\ny\t-666\t4\t5\t6\n"


def read(tmp_path, text, **options):
    (tmp_path / "file").write_text(text)
    return read_source(tmp_path / "file", ReadOptions(**options))


def with_row(frame, name, values, at_top=True):
    row = pd.DataFrame([list(values)], index=[name], columns=frame.columns, dtype=object)
    return pd.concat([row, frame] if at_top else [frame, row]).to_csv(index_label="id")


@pytest.mark.parametrize("at_top", [True, False])
@pytest.mark.parametrize(
    ("frame", "name", "values"),
    [
        (COUNTS, "N_multimapping", range(900, 906)),
        (COUNTS, "Grand Total", range(900, 906)),
        (COUNTS, "all", COUNTS.sum()),
        (COUNTS, "Time (h)", [0, 0.5, 1, 2, 4, 8]),
        (MEASURED, "responder", [0, 1, 1, 0, 0, 1]),
        (MEASURED, "zt", [0, 4, 8, 12, 16, 20]),
        (MEASURED, "outcome", ["well", "ill"] * 3),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_totals_and_labels_are_left_out_and_named(tmp_path, frame, name, values, at_top):
    source = read(tmp_path, with_row(frame, name, values, at_top))
    assert (source.items, source.samples) == (list(frame.index), list(frame.columns))
    np.testing.assert_array_equal(source.matrix, frame)
    assert [repr(name) in warning and "--drop-rows" in warning for warning in source.notes.warnings] == [True]


@pytest.mark.parametrize(
    ("frame", "values"), [(COUNTS, [0, 1, 1, 0, 0, 1]), (MEASURED, [0] * 6), (MEASURED, [0, 0, 0, 0, 0, 2])]
)
def test_a_gene_that_is_hardly_expressed_is_not_taken_for_a_label(tmp_path, frame, values):
    assert read(tmp_path, with_row(frame, "quiet", values)).items[0] == "quiet"


def test_the_user_can_keep_a_row_or_confirm_that_it_goes(tmp_path):
    text = with_row(COUNTS, "Time", range(6))
    assert read(tmp_path, text, drop_rows=Patterns("!Time")).items[0] == "Time"
    confirmed = read(tmp_path, text, drop_rows=Patterns("Time"))
    assert (confirmed.items[0], confirmed.notes.warnings) == ("g0", [])
    assert "matches no gene" in read(tmp_path, COUNTS.to_csv(), drop_rows=Patterns("ERCC*")).notes.warnings[0]


@pytest.mark.parametrize(
    "text",
    [
        GCT,
        "#1.2\n2\t3\nName\tDescription\ta\tb\tc\nx\tTP53\t1\t2\t3\ny\tna\t4\t5\t6\n",
        "UID\tNAME\tGWEIGHT\ta\tb\tc\nEWEIGHT\t\t\t1\t1\t1\nx\tTP53\t1\t1\t2\t3\ny\t\t1\t4\t5\t6\n",
        "GID\tUID\tNAME\tGWEIGHT\ta\tb\tc\nAID\t\t\t\tA0\tA1\tA2\nEWEIGHT\t\t\t\t1\t1\t1\n"
        "GENE1X\tx\tTP53\t1\t1\t2\t3\nGENE0X\ty\t\t1\t4\t5\t6\n",
    ],
    ids=["gct 1.3", "gct 1.2", "pcl", "cdt"],
)
def test_formats_that_declare_their_annotation(tmp_path, text):
    source = read(tmp_path, text)
    assert (source.items, source.symbols, source.samples) == (["x", "y"], ["TP53", ""], ["a", "b", "c"])
    assert (source.matrix.tolist(), source.notes.warnings) == ([[1, 2, 3], [4, 5, 6]], [])


@pytest.mark.parametrize(
    ("sizes", "cause"), [("3\t3\t1\t1", "declares 3 rows"), ("2\t4\t1\t1", "declares 4 samples"), ("2", "line 2 gives")]
)
def test_a_gct_file_must_match_its_sizes(tmp_path, sizes, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, GCT.replace("2\t3\t1\t1", sizes))


@pytest.mark.parametrize("name", ["treeview.cdt", "stanford.pcl", "gct13_numeric_meta.gct"])
def test_a_title_or_a_note_does_not_hide_a_declared_format(tmp_path, name):
    text = (CASES / name).read_text()
    plain, titled = read(tmp_path, text), read(tmp_path, f"Table S1\n\n{text}From the lab\n")
    assert (titled.items, titled.samples) == (plain.items, plain.samples)
    assert np.array_equal(titled.matrix, plain.matrix, equal_nan=True)
    assert titled.notes.warnings == [
        "Text above the header was skipped as a title: line 1.",
        "Text below the table was skipped as a footnote: 'From the lab'.",
    ]
