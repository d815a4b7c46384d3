"""Whether any candidate does better than on null data, allowing for how many were tried; and which is best."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from clustrobust.arrays import Floats
from clustrobust.choice.groups.grouping import Verdict
from clustrobust.choice.samples.candidates import SampleGrouping
from clustrobust.choice.verdicts import SIGNIFICANT

SURE, SUGGESTIVE = 0.01, 0.1  # between these values of p, a verdict is borderline
FLOOR = 0.01  # added to a share before its logarithm, as it may be 0
UNAMBIGUOUS, CLEAN = 0.005, 0.1  # PAC
HALVED = math.log(2)  # the evidence of half the nulls' PAC


def judge_samples(groupings: Sequence[SampleGrouping]) -> Verdict:
    """Among the significant candidates, the finest that is unambiguous; or else that with the most evidence."""
    table = pd.DataFrame(map(_row, groupings, adjusted_p(groupings)))
    significant = table["p"] < SIGNIFICANT
    # The nulls' PAC falls as k rises, so that a fine level has less evidence even if it is perfect.
    unambiguous = significant & (table["pac"] <= UNAMBIGUOUS)
    preference = {
        "splits": table["clusters"] > 1,
        "significant": significant,
        "unambiguous": table["clusters"] * unambiguous,
        "score": table["score"],
    }
    table = table.loc[pd.DataFrame(preference).sort_values(list(preference), ascending=False, kind="stable").index]
    best, least_p = table.iloc[0].to_dict(), table["p"].min()
    if significant.any():
        borderline = least_p > SURE or (best["score"] < HALVED and best["pac"] > CLEAN)
        return Verdict(True, bool(borderline), _why(best, least_p, groupings), table)
    return Verdict(False, bool(least_p <= SUGGESTIVE), _why_not(table, groupings), table)


def adjusted_p(groupings: Sequence[SampleGrouping]) -> Floats:
    """How often a null's most extreme candidate stands out as far as each does in the data (Westfall & Young 1993).

    A candidate stands out by low ambiguity, or by the variance that it explains. The second is needed where one
    direction dominates, since even a Gaussian cloud is then cut in the same place every time.
    """
    shares = np.array([[own.pac, 1 - own.explained] for own in groupings])  # candidates x 2 x datasets
    unsplit = np.broadcast_to(np.isnan(shares[:, 1:]), shares.shape)
    logs = np.ma.masked_array(np.log(shares + FLOOR), unsplit)
    deviations = (logs.mean(axis=2, keepdims=True) - logs) / np.maximum(logs.std(axis=2, keepdims=True), 1e-9)
    standing = deviations.filled(-np.inf).max(axis=1).round(9)
    real, nulls = standing[:, 0], standing[:, 1:].max(axis=0)
    return (1 + np.sum(nulls >= real[:, None], axis=1)) / (1 + len(nulls))


def _row(own: SampleGrouping, p: float) -> dict[str, Any]:
    logs, nulls = np.log(own.pac + FLOOR), pd.Series(own.explained[1:])
    evidence = logs[1:].mean() - logs[0]
    return {
        "algorithm": own.algorithm,
        "run": own.run,
        "clusters": len(own.sizes),
        "score": evidence,
        "p": p,
        "pac": own.pac[0],
        "null_pac": own.pac[1:].mean(),
        "explained": own.explained[0],
        "null_explained": nulls.mean(),
        "stability": own.stability.min() if len(own.sizes) > 1 else np.nan,
        "share": np.mean(own.labels >= 0),
        "candidate": own.name,
        "useful": len(own.sizes) > 1 and (evidence > 0 or p < SIGNIFICANT),
    }


def _why(best: Mapping[Any, Any], least_p: float, groupings: Sequence[SampleGrouping]) -> str:
    rule = "is the finest with no ambiguity" if best["pac"] <= UNAMBIGUOUS else "has the most evidence"
    other = f" Another has p = {least_p:.2f}." * bool(least_p < best["p"])
    return f"{_against_nulls(best, groupings)}{other} Of the candidates with p < {SIGNIFICANT}, this one {rule}."


def _why_not(table: pd.DataFrame, groupings: Sequence[SampleGrouping]) -> str:
    nearest = table.sort_values("p", kind="stable").iloc[0].to_dict()
    if nearest["clusters"] < 2:
        return "No candidate finds two clusters: each only splits off outliers."
    return f"No candidate reaches p < {SIGNIFICANT}. {_against_nulls(nearest, groupings)}"


def _against_nulls(row: Mapping[Any, Any], groupings: Sequence[SampleGrouping]) -> str:
    return (
        f"Over {groupings[0].resamples} resamples, {row['candidate']} leaves {row['pac']:.0%} of the pairs of samples "
        f"ambiguous, against {row['null_pac']:.0%} in {len(groupings[0].pac) - 1} Gaussian datasets with the same "
        f"covariance (evidence {row['score']:.2f}). It explains {row['explained']:.0%} of the variance that so many "
        f"clusters could, against {row['null_explained']:.0%}. Allowing for {len(groupings)} candidates, "
        f"p = {row['p']:.2f}."
    )
