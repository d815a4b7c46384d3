"""Which columns are samples: different measures are kept apart, and ordinary designs are left alone."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest

from clustrobust.errors import InputError
from clustrobust.io.patterns import Patterns
from clustrobust.io.read import read_source
from clustrobust.io.source import ReadOptions

ROWS = 200
NAMES = ["wt_1", "wt_2", "wt_3", "ko_1", "ko_2", "ko_3"]


def counts(seed, names=NAMES):
    rng = np.random.default_rng(seed)
    means = np.exp(rng.normal(4, 2, (ROWS, 1)) + rng.normal(0, 0.5, (ROWS, len(names))))
    return pd.DataFrame(rng.poisson(means), columns=names).add_prefix("g", axis=0)


def uniform(seed):
    return pd.DataFrame(np.random.default_rng(seed).random((ROWS, 6)), index=counts(0).index, columns=NAMES)


def read(tmp_path, frame, **options):
    frame.to_csv(tmp_path / "table.csv", index_label="gene")
    return read_source(tmp_path / "table.csv", ReadOptions(**options))


def tpm(frame):
    rates = frame.div(np.random.default_rng(9).integers(500, 5000, len(frame)), axis=0)
    return rates / rates.sum() * 1e6


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "second",
    [
        lambda frame: tpm(frame).add_suffix("_TPM"),
        lambda frame: (frame / frame.sum() * 1e5).add_prefix("norm."),
        lambda frame: np.log2(frame + 1).add_suffix(".vst"),
        lambda frame: uniform(1).add_suffix(" call"),
    ],
    ids=["headed", "rescaled", "logged", "probabilities"],
)
def test_two_measures_of_the_same_samples_are_refused_with_a_pattern_for_each(tmp_path, second, seed):
    groups = [counts(seed), second(counts(seed))]
    with pytest.raises(InputError, match="different kinds of measurement") as refusal:
        read(tmp_path, pd.concat(groups, axis=1))
    offered = [shlex.split(line)[1::2] for line in re.findall(r"\n  (.*)  \(", str(refusal.value))]
    picked = [read(tmp_path, pd.concat(groups, axis=1), samples=Patterns(patterns)) for patterns in offered]
    assert sorted(source.samples for source in picked) == sorted(list(group.columns) for group in groups)


@pytest.mark.parametrize("suffix", [".Detection.Pval", "_conf_lo", " p-value", "_stderr"])
def test_uncertainties_are_left_out_by_name(tmp_path, suffix):
    source = read(tmp_path, pd.concat([counts(0), uniform(0).add_suffix(suffix)], axis=1))
    assert source.samples == NAMES
    assert "Confirm the samples with --samples" in source.notes.warnings[0]


def test_a_lone_column_of_another_kind_is_left_out_under_any_name(tmp_path):
    frame = np.log2(counts(0) + 1.5).assign(mystery=uniform(0)["wt_1"], locus_no=np.arange(ROWS) * 1000 + 10**6)
    source = read(tmp_path, frame)
    assert source.samples == NAMES
    assert source.notes.left_out[0].names == ["mystery", "locus_no"]


def test_the_users_patterns_are_followed_but_a_mixture_gets_a_warning(tmp_path):
    source = read(tmp_path, pd.concat([counts(0), tpm(counts(0)).add_suffix("_TPM")], axis=1), samples=Patterns("*"))
    assert len(source.samples) == 12
    assert "--samples '*_TPM'" in source.notes.warnings[0]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    "names",
    [
        NAMES,
        [f"{tissue}_{patient}" for patient in ("P1", "P2", "P3", "P4") for tissue in ("tumour", "normal")],
        ["liver", "brain", "heart", "kidney", "lung", "spleen"],
        list("ABCDEF"),
        [f"{strain}_{at}" for strain in ("Wistar", "SD") for at in range(3)],
        [f"{effort}_{at}" for effort in ("control", "high_intensity") for at in range(3)],
        ["input", *(f"t{minute}" for minute in range(0, 60, 10))],
    ],
    ids=lambda names: names[0],
)
def test_samples_are_never_split_for_their_names_or_their_depth(tmp_path, names, seed):
    depths = np.where(np.arange(len(names)) < len(names) // 2, 1, 4)
    rng = np.random.default_rng(seed)
    deep = counts(seed, names).apply(lambda column: rng.poisson(column * depths[names.index(column.name)]))
    logs = np.log2(deep + 1.5)
    for frame in (deep, tpm(deep), logs, logs.sub(logs.mean(axis=1), axis=0)):
        source = read(tmp_path, frame)
        assert (source.samples, source.notes.left_out) == (names, [])


@pytest.mark.parametrize("first", ["chromosome", "kind"])
def test_ids_come_from_the_column_that_tells_rows_apart(tmp_path, first):
    frame = counts(0).rename_axis("probe").reset_index().set_axis([f"c{at % 5}" for at in range(ROWS)])
    frame.to_csv(tmp_path / "table.csv", index_label=first)
    assert read_source(tmp_path / "table.csv").items == list(counts(0).index)
    assert read_source(tmp_path / "table.csv", ReadOptions(id_column=first)).items == list(frame.index)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("g1\t5\ng2\t0\ng3\t7\n__no_feature\t9\n", "this is one sample"),
        ("N_unmapped\t9\t9\t9\nN_noFeature\t1\t5\t6\ng1\t5\t2\t3\ng2\t7\t4\t3\n", "one sample, counted by STAR"),
        ("Name\tLength\tEffectiveLength\tTPM\tNumReads\nt1\t900\t750.5\t1.5\t3\nt2\t800\t650.5\t0\t0\n", "one sample"),
        (counts(0).stack().rename_axis(["id", "library"]).rename("n").to_csv(), "index='id', columns='library'"),
        ("gene,logFC,AveExpr,P.Value\na,1.5,2.5,0.1\nb,-1.5,3.5,0.2\n", "no column is a sample"),
    ],
    ids=["htseq", "star", "salmon", "long", "statistics"],
)
def test_a_file_that_is_not_a_matrix_is_refused_with_what_it_is(tmp_path, text, cause):
    (tmp_path / "file").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_source(tmp_path / "file")
