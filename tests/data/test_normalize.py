"""A zero means "not expressed" or "not measured", and the user is warned if the file leaves that open."""

import numpy as np
import pandas as pd
import pytest

from clustrobust.data.prepare import prepare

RNG = np.random.default_rng(0)
LEVELS = np.exp(RNG.normal(2, 2, (300, 1)) + RNG.normal(0, 0.5, (300, 6)))
COUNTS = RNG.poisson(LEVELS)
ESTIMATED_COUNTS = np.where(RNG.random(COUNTS.shape) < 0.5, COUNTS * RNG.uniform(0.5, 1, COUNTS.shape), COUNTS).round(3)
RATES = COUNTS / RNG.uniform(0.5, 5, (300, 1))
DETECTED = RNG.random(COUNTS.shape) > 0.05


def prepared(tmp_path, matrix, heading="s", **options):
    pd.DataFrame(matrix).add_prefix(heading).add_prefix("g", axis=0).to_csv(tmp_path / "file")
    return prepare(tmp_path / "file", **options)


@pytest.mark.parametrize(
    ("matrix", "heading", "transform", "remedy"),
    [
        (ESTIMATED_COUNTS, "s", "logcpm", ""),
        (RATES / RATES.sum(axis=0) * 1e6, "s", "log2p1", ""),
        (RATES, "FPKM.", "log2p1", ""),
        (RATES, "s", "log2p1", "--transform log2,"),
        (np.round(LEVELS * 1e6) * DETECTED, "LFQ intensity ", "log2", ""),
        (np.round(LEVELS * 1e6) * DETECTED, "s", "log2", "--transform log2p1"),
        ((LEVELS + 20) * DETECTED, "s", "log2", "--transform log2p1"),
        (np.log2(LEVELS * 1e6) * DETECTED, "s", "none", "--missing 0"),
    ],
    ids=["estimated", "tpm", "headed fpkm", "fpkm", "headed lfq", "lfq", "array", "logged lfq"],
)
def test_what_zeros_become(tmp_path, matrix, heading, transform, remedy):
    _, record = prepared(tmp_path, matrix, heading)
    assert record["transform"] == transform
    assert record["non_positive"] == (np.sum(matrix == 0) if transform == "log2" else 0)
    assert [remedy in warning for warning in record["warnings"]] == ([True] if remedy else [])


def test_log2p1(tmp_path):
    expression, _ = prepared(tmp_path, [[0, 1, 3], [7, 0, 15], [0, 0, 0], [1, 1, 0]], transform="log2p1")
    assert expression.matrix.tolist() == [[0, 1, 2], [3, 0, 4], [1, 1, 0]]


def test_a_number_may_stand_for_a_missing_value(tmp_path):
    _, record = prepared(tmp_path, np.log2(LEVELS * 1e6) * DETECTED, missing=["0"], min_samples=2)
    assert record["gaps"] == np.sum(~DETECTED)
