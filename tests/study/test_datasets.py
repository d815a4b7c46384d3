import openpyxl
import pytest

from clustrobust.errors import InputError
from clustrobust.study.datasets import read_sheet


def sheet_of(tmp_path, text):
    (tmp_path / "sheet").write_text(text, encoding="utf-8")
    return read_sheet(tmp_path / "sheet")


def test_types_titles_spacers_and_comments(tmp_path):
    text = (
        "My study, 2024\n\n Dataset ;SOURCE;;threshold;top;transpose;transform;scale;min_samples;colour\n"
        "007;my file.tsv;;0,85;500;Yes;None;ROWS;3,0;red\n#old;GDS1\nNA;GDS2;;NA;;0;NA\n"
    )
    first = {"dataset": "007", "source": "my file.tsv", "threshold": 0.85, "top": 500, "transpose": True}
    first |= {"transform": "none", "scale": "rows", "min_samples": 3, "colour": "red"}
    rows = sheet_of(tmp_path, text)
    assert rows == [(4, first), (6, {"dataset": "NA", "source": "GDS2", "transpose": False})]
    assert type(rows[0][1]["min_samples"]) is int


@pytest.mark.parametrize("text", [",dataset,source\n0,a,GDS1\n", '"dataset" "source"\n"1" "a" "GDS1"\n'])
def test_row_numbers_of_pandas_and_r(tmp_path, text):
    assert sheet_of(tmp_path, text) == [(2, {"dataset": "a", "source": "GDS1"})]


def test_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["dataset", "source", "threshold", "transpose"])
    book.active.append([2024, "GDS1", 0.9, True])
    book.save(tmp_path / "sheet.xlsx")
    expected = {"dataset": "2024", "source": "GDS1", "threshold": 0.9, "transpose": True}
    assert read_sheet(tmp_path / "sheet.xlsx") == [(2, expected)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("dataset\tsorce\na\tb\n", "line 1.*'sorce'"),
        ("dataset\tsource\tSource\na\tb\tc\n", "'source' appears twice"),
        ("dataset\tsource\n", "no datasets"),
        ("dataset\tsource\na\tb\t0.8\n", "line 2.*column 3"),
        ("dataset\tsource\tthreshold\na\tb\thigh\n", "line 2: threshold is 'high'"),
        ("dataset\tsource\ttop\na\tb\t2,000\n", "top is '2,000'"),
        ("dataset\tsource\tmin_samples\na\tb\t2.5\n", "whole number"),
        ("dataset\tsource\ttranspose\na\tb\tperhaps\n", "yes or no"),
    ],
)
def test_refusals_name_the_place(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        sheet_of(tmp_path, text)
