"""The answer in a few plain lines."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

import pandas as pd

from clustrobust.runs import Run
from clustrobust.selection.constraints import Constraints, allowed
from clustrobust.selection.genes.answer import Answer
from clustrobust.selection.genes.folds import Folds
from clustrobust.selection.genes.stability import MANY_GENES, RESAMPLES
from clustrobust.selection.genes.verdict import TOLERANCE, Evidence, near_best
from clustrobust.selection.verdicts import GRADES, NO_STRUCTURE, STABLE

CLOSE = 3  # candidates to name
MOST_Q = 0.05


def headline(answer: Answer) -> str:
    chosen = answer.row()
    if answer.evidence.verdict == NO_STRUCTURE:
        return "no structure" + (f"; {chosen['candidate']} was taken all the same" if chosen else "")
    return f"{_modules(chosen)}, from {chosen['candidate']}"


def explanation(answer: Answer, folds: Folds) -> Iterator[tuple[str, str]]:
    """Each line's heading and its sentences."""
    evidence, chosen = answer.evidence, answer.row()
    if evidence.verdict == NO_STRUCTURE:
        yield "Why", _shortfall(evidence, len(answer.candidates))
    elif chosen:
        yield (
            "Why",
            f"{_score(chosen, folds)} {_rule(answer)} On shuffled data the best scores {evidence.shuffled:.3f}.",
        )
    if chosen:
        yield from _of_choice(answer)
    yield "Samples", folds.note


def significant(tests: pd.DataFrame, modules: Run, finding: str) -> str:
    """A sentence and a space; nothing if there are no modules."""
    count, total = tests["cluster"][tests["q"] < MOST_Q].nunique(), len(modules.sizes)
    return f"{finding} (q < {MOST_Q}): {count} of {_modules({'clusters': total})}. " if total else ""


def _shortfall(evidence: Evidence, candidates: int) -> str:
    if evidence.score <= 0:
        return f"None of the {candidates} candidates scores above 0, which is the score of having no modules at all."
    return (
        f"The best of {candidates} candidates, {evidence.best}, scores {evidence.score:.2g}. It scores "
        f"{evidence.shuffled:.2g} on shuffled data, and would need over {evidence.needed:.2g} to be more than chance."
    )


def _score(chosen: Mapping[str, Any], folds: Folds) -> str:
    score = f"{chosen['score']:.3f} ({chosen['score_low']:.3f} to {chosen['score_high']:.3f})"
    if not folds.folds:
        return f"Its score is {score}: the share of variation that its modules explain, beyond chance."
    return f"Its score is {score}: the share of variation that its modules predict in samples that were held out."


def _rule(answer: Answer) -> str:
    if answer.constraints.take:
        return f"It was asked for. The best score of all is {answer.candidates['score'].max():.3f}."
    pool = allowed(answer.candidates, answer.constraints)
    if (near := len(near_best(pool))) == 1:
        return f"That is the best of {len(pool)} candidates, and no other comes within {TOLERANCE:.0%}."
    best = f"within {TOLERANCE:.0%} of the best, {pool['score'].max():.3f}"
    return f"Of {len(pool)} candidates, {near} are {best}, and it has the fewest modules of those."


def _of_choice(answer: Answer) -> Iterator[tuple[str, str]]:
    usual = asdict(Constraints(answer.constraints.take))
    if limits := [f"{name} {value}" for name, value in asdict(answer.constraints).items() if value != usual[name]]:
        yield "Limits", ", ".join(limits).replace("_", " ") + "."
    pool = allowed(answer.candidates, answer.constraints)
    close = pool[pool["level"] != "chosen"].drop_duplicates("algorithm").head(CLOSE).to_dict("records")
    if close:
        yield "Close", "; ".join(map(_brief, close)) + "."
    level = answer.levels["chosen"]
    inside, usable = len(set(level.modules.items.tolist())), level.modules.item_count
    aside = level.members.index[level.members["reason"].str.startswith("set aside")].size
    more = f" Preparation set aside {aside:,} more." if aside else ""
    yield "Genes", f"{inside:,} of the {usable:,} that were clustered ({inside / usable:.0%}) are in modules.{more}"
    if answer.resamples:
        counts = level.clusters["grade"].value_counts()
        grades = ", ".join(f"{counts.get(word, 0)} {word}" for word in GRADES)
        sure = level.members.index[level.members["confidence"] >= STABLE].nunique()
        fewer = f" (not {RESAMPLES}, for speed above {MANY_GENES:,} genes)" * (usable > MANY_GENES)
        yield (
            "Modules",
            f"{grades}, over {answer.resamples} resamples of the samples{fewer}. {sure:,} genes have a "
            f"confidence of {STABLE} or more.",
        )
    else:
        yield "Modules", "There are too few samples to resample, so stability and confidence are blank."
    for name in ("coarser", "finer"):
        yield name.capitalize(), f"{_brief(row)}." if (row := answer.row(name)) else f"No useful candidate is {name}."


def _brief(row: Mapping[Any, Any]) -> str:
    return f"{row['candidate']} ({_modules(row)}, score {row['score']:.3f})"


def _modules(row: Mapping[Any, Any]) -> str:
    return f"{row['clusters']} module{'s' * (row['clusters'] != 1)}"
