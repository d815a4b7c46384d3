import numpy as np
import pytest

from clustrobust.store.dataframes import frame_of, read_frame, write_frame
from project import read_rows

NAMES = ["NA", "007", "1e5", "True", "=SUM(A1)", "-x", 'say "é"', "a\tb", "two\nlines", "'quoted", " padded "]


def test_text_comes_back_as_written_and_no_cell_is_a_formula(tmp_path):
    path = tmp_path / "cliques.tsv"
    write_frame(path, frame_of("cliques", [{"dataset": name, "size": 3} for name in NAMES]))
    assert read_frame(path)["dataset"].tolist() == NAMES
    assert not any(row["dataset"].startswith(("=", "-")) for row in read_rows(path))


def test_counts_stay_whole_beside_a_blank_and_fractions_keep_twelve_digits(tmp_path):
    path, values = tmp_path / "robustness.tsv", np.random.default_rng(0).normal(size=50).tolist()
    rows = [{"pairs_total": 10**15 + 1, "robustness": value, "notes": ["One.", "Two."]} for value in values]
    write_frame(path, frame_of("robustness", [*rows, {"status": "failed"}]))
    first, *_, last = read_rows(path)
    assert (first["pairs_total"], first["notes"]) == ("1000000000000001", "One. | Two.")
    assert (last["pairs_total"], last["robustness"]) == ("", "")
    assert read_frame(path)["robustness"].tolist() == pytest.approx([*values, np.nan], rel=1e-11, nan_ok=True)
