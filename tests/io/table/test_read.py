import numpy as np
import pandas as pd
import pytest

from clustrobust.errors import InputError
from clustrobust.io.read import read_source
from clustrobust.io.source import ReadOptions

NAN = np.nan
VALUES = [[1.5, -2, 3], [4, NAN, 6.25], [7, 8, 9]]


def source_of(tmp_path, text, **options):
    (tmp_path / "table").write_text(text, encoding="utf-8")
    return read_source(tmp_path / "table", ReadOptions(**options))


def random_frame(seed, rows=40):
    rng = np.random.default_rng(seed)
    values = rng.normal(8, 2, (rows, 5))
    values[rng.random(values.shape) < 0.1] = NAN
    return pd.DataFrame(values, index=[f"gene {row}" for row in range(rows)], columns=list("abcde"))


@pytest.mark.parametrize(
    "text",
    [
        "id\ta\tb\tc\nx\t1.5\t-2\t3\ny\t4\t\t6.25\nz\t7\t8\t9\n",
        '"a" "b" "c"\n"x" 1.5 -2 3\n"y" 4 NA 6.25\n"z" 7 8 9\n',
        '"";"a";"b";"c"\n"x";1,5;-2;3\n"y";4;NA;6,25\n"z";7;8;9\n',
        "a,b,c,\nx,1.5,-2,3\ny,4,#N/A,6.25\nz,7,8,9\n",
        "id,a,b,c\nx,1.5,-2,3,\ny,4,nan,6.25,\nz,7,8,9,\n",
        'id,a,b,c\nx,"1,5",-2,3\ny,4,-,"6,25"\nz,7,8,9\n',
        ",id,,a,b,,c\n,,,,,,\n,x,,1.5,-2,,3\n,y,,4,n/a,,6.25\n\n,z,,7,8,,9\n",
        ",gene,a,b,c\n0,x,1.5,-2,3\n1,y,4,,6.25\n2,z,7,8,9\n",
        '"gene" "a" "b" "c"\n"1" "x" 1.5 -2 3\n"2" "y" 4 NA 6.25\n"3" "z" 7 8 9\n',
        "a,b,c,symbol,gene\n1.5,-2,3,P,x\n4,,6.25,Q,y\n7,8,9,R,z\n",
        "Yeast heat shock\nExported 2024,by me\nid,a,b,c\nx,1.5,-2,3\ny,4,,6.25\nz,7,8,9\nEnd of table\n",
        "Our yeast data from the heat shock\nDraft\nid a b c\nx 1.5 -2 3\ny 4 NA 6.25\nz 7 8 9\n",
        '# made by "a tool\n#id\ta\tb\tc\nx\t1.5\t-2\t3\n# checked\ny\t4\tnull\t6.25\nz\t7\t8\t9\n',
        "#1.2\n3\t3\nName\tDescription\ta\tb\tc\nx\tna\t1.5\t-2\t3\ny\tna\t4\t\t6.25\nz\tna\t7\t8\t9\n",
        "id,a,b,c\n,-,-,-\nx,15e-1,\N{MINUS SIGN}2,+3\ny,4,.,6.25\nz,7,8,9.\n",
        "id,Entrez ID,a,b,c,about\nx,101,1.5,-2,3,kinase\ny,102,4,,6.25,\nz,103,7,8,9,ligase 2\n",
    ],
)
def test_one_table_in_many_forms(tmp_path, text):
    source = source_of(tmp_path, text)
    assert (source.items, source.samples) == (["x", "y", "z"], ["a", "b", "c"])
    np.testing.assert_array_equal(source.matrix, VALUES)


@pytest.mark.parametrize("seed", range(20))
def test_whatever_pandas_writes_comes_back_exactly(tmp_path, seed):
    rng = np.random.default_rng(seed)
    frame = random_frame(seed, rng.integers(3, 60))
    separator, decimal = [("\t", "."), ("\t", ","), (",", "."), (";", ","), (";", "."), (" ", ".")][seed % 6]
    label = ["gene", False][rng.integers(2)]
    text = frame.to_csv(sep=separator, decimal=decimal, na_rep=["NA", "NaN", "?"][rng.integers(3)], index_label=label)
    source = source_of(tmp_path, text)
    assert (source.items, source.samples, source.notes.warnings) == (list(frame.index), list(frame.columns), [])
    np.testing.assert_array_equal(source.matrix, frame)


def test_workbook_with_an_offset_table(tmp_path):
    frame = random_frame(0).round(6)
    frame.to_excel(tmp_path / "book.xlsx", startrow=2, startcol=1)
    source = read_source(tmp_path / "book.xlsx")
    assert (source.items, source.samples) == (list(frame.index), list(frame.columns))
    np.testing.assert_array_equal(source.matrix, frame)


def test_ids_and_names_stay_as_written(tmp_path):
    ids = ["NA", "007", "1e5", "007", "#7", "null"]
    source = source_of(tmp_path, "id\t0\t0\t10\n" + "".join(f"{name}\t{at}\t2\t3\n" for at, name in enumerate(ids)))
    assert (source.items, source.samples) == (ids, ["0", "0", "10"])
    assert source.matrix[:, 0].tolist() == list(range(6))


def test_symbols_under_a_header_one_cell_short(tmp_path):
    source = source_of(tmp_path, "symbol a b c\np1 TP53 1 2 3\np2 NA 4 5 6\n")
    assert (source.items, source.symbols, source.samples) == (["p1", "p2"], ["TP53", ""], ["a", "b", "c"])


def test_feature_counts(tmp_path):
    source = source_of(
        tmp_path,
        '# Program:featureCounts; Command:"featureCounts" "-a"\nGeneid\tChr\tStart\tEnd\tStrand\tLength\ta\tb\tc\n'
        "g1\t1;1\t10;50\t20;90\t+;+\t52\t0\t1\t2\ng2\t2\t5\t80\t-\t76\t3\t4\t5\n",
    )
    assert source.matrix.tolist() == [[0, 1, 2], [3, 4, 5]]
    assert "'Chr', 'Start', 'End', 'Strand', 'Length'" in source.notes.warnings[0]


def test_database_ids_under_any_name_are_left_out_or_warned_about(tmp_path):
    frame = random_frame(1)
    frame.insert(0, "EG", 850000 + np.arange(len(frame)))
    source = source_of(tmp_path, frame.to_csv())
    assert source.samples == list("abcde")
    assert "'EG'" in source.notes.warnings[0]
    assert source_of(tmp_path, frame.round().to_csv()).samples == list("abcde")
    short = source_of(tmp_path, frame[:25].round().to_csv())
    assert "differ from the rest, but were read as samples: 'EG'" in short.notes.warnings[0]


def test_genes_of_a_transposed_table_may_have_any_name(tmp_path):
    assert source_of(tmp_path, "sample,GC,sd,x\na,1,2,3\nb,4,5,6\n", transpose=True).items == ["GC", "sd", "x"]


@pytest.mark.parametrize("strays", [1, 25, 38])
def test_stray_words_never_make_a_sample_annotation(tmp_path, strays):
    frame = random_frame(2).fillna(1).astype(object)
    frame.iloc[1 : 1 + strays, 0] = "low"
    with pytest.raises(InputError, match=r"line 3 \(row 'gene 1'\), column 'a': 'low'"):
        source_of(tmp_path, frame.to_csv())


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("id\ta\tb\nx\t1,234.5\t1,234\n", [1234.5, 1234]),
        ("id;a;b\nx;1.234,5;1.234\n", [1234.5, 1234]),
        ("id;a;b\nx;1,234;2,345\n", [1.234, 2.345]),
        ("id\ta\tb\nx\t1.234\t5\n", [1.234, 5]),
    ],
)
def test_thousands_separators(tmp_path, text, first):
    assert source_of(tmp_path, text).matrix[0].tolist() == first


@pytest.mark.parametrize(("separator", "mark"), [(".", "comma"), (",", "point")])
def test_counts_whose_thousands_could_be_fractions_need_the_mark_named(tmp_path, separator, mark):
    text = "id\ta\tb\tc\nw\t30\t1.414\t7\nx\t17\t102\t11\ny\t50\t729\t94\nz\t1\t2\t3\n".replace(".", separator)
    with pytest.raises(InputError, match=f"line 2: .* --decimal {mark} if it is 1414"):
        source_of(tmp_path, text)
    other = "point" if mark == "comma" else "comma"
    assert source_of(tmp_path, text, decimal=mark).matrix[0].tolist() == [30, 1414, 7]
    assert source_of(tmp_path, text, decimal=other).matrix[0].tolist() == [30, 1.414, 7]


def test_a_number_that_contradicts_the_named_mark_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"'1\.5' does not fit --decimal comma"):
        source_of(tmp_path, "id\ta\tb\tc\nx\t1.5\t2\t3\n", decimal="comma")


def test_a_row_of_dashes_is_no_header(tmp_path):
    source = source_of(tmp_path, "#id\ta\tb\tc\n\t-\t-\t-\nx\t1\t2\t3\ny\t4\t5\t6\n")
    assert (source.items, source.samples) == (["x", "y"], ["a", "b", "c"])


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("Title\nid,a,b,c\nx,1,2,3\n", "above the header was skipped as a title: line 1"),
        ("id,a,b,c\nx,1,2,3\nTotal,1,2,3\n", "'Total'"),
        ("id,a,b,c\nx,1,2,3\ny,1,2,3\n2-Sep,1,2,3\n", "dates: '2-Sep'"),
        ("id,a,b,c\nx,1,2\ny,1,2,3\nz,1,2,3\n", "the first on line 2"),
        ("a,b,c,d\n1.5,2,3,4\n2.5,2,3,4\n", "'a', was used for the ids"),
        ("id,a,b,c\nx,1,,3\ny,1,NA,3\n", "lack of values: 'b'"),
    ],
)
def test_guesses_are_reported(tmp_path, text, warning):
    assert warning in " ".join(source_of(tmp_path, text).notes.warnings)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("run,r1,r2,r3\nid,a,b,c\nx,1,2,3\ny,4,5,6\n", "line 2 and the row above it.*--drop-rows"),
        ("x,1.5,0.2,3\ny,4,5,6\n", "line 1: expected sample names"),
        ("id,a,b,c\n", "no rows"),
        ("x\ny\nz\n", "only one column"),
        ("id,a,b,c\nx,1,2,3\ny,4,5,6\nz,7,8", "line 4: the row has fewer cells"),
        ("id,a,b,c\nx,1,2,3,4\ny,4,5,6\nz,7,8,9\n", "line 2: the row has 5 cells"),
        ("id,a,b,c\nx,1_0,2,3\ny,4,5,6\n", "'1_0' is not a number"),
        ("id\ta\tb\nx\t1,234\t5\n", "'1,234' could have"),
        ("id\ta\tb\nx\t1.5\t2.5\ny\t3,5\t4.5\n", "'3,5' does not use the decimal mark"),
    ],
)
def test_refusals_name_the_place(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        source_of(tmp_path, text)
