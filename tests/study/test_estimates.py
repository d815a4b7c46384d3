import gzip
import tracemalloc

import numpy as np
import pandas as pd
import pytest

from clustrobust.data.prepare import prepare
from clustrobust.io import text
from clustrobust.study.estimates import prepare_memory_mb


@pytest.mark.parametrize("name", ["counts.tsv", "counts.tsv.gz"])
def test_the_declared_memory_covers_a_table_of_short_cells(tmp_path, monkeypatch, name):
    monkeypatch.setattr(text, "OPENING_BYTES", 2**16)  # reserved at any size, and part of a bare process's share
    counts = pd.DataFrame(np.random.default_rng(0).poisson(3, (20_000, 6))).add_prefix("S").add_prefix("G", axis=0)
    content, path = counts.to_csv(sep="\t").encode(), tmp_path / name
    path.write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
    tracemalloc.start()
    prepare(path)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak / 2**20 < prepare_memory_mb(path.stat().st_size, name)


def test_a_table_at_the_limits_asks_for_no_more_than_a_laptop_has():
    assert prepare_memory_mb(2 * 2**30, "largest.tsv.gz") < 4096
