"""The summary that `choose` prints for genes. The report shows the same lines, and finds some by their heading."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

import pandas as pd

from clustrobust._utils.text import as_flag, counted, has_or_have, is_or_are, listed, was_or_were
from clustrobust.runs import Run
from clustrobust.selection.constraints import Constraints, within_limits
from clustrobust.selection.genes.answer import Answer, Level
from clustrobust.selection.genes.folds import FOLDS, Folds
from clustrobust.selection.genes.stability import MANY_GENES, RESAMPLES
from clustrobust.selection.genes.verdict import TOLERANCE, Evidence, near_best
from clustrobust.selection.verdicts import (
    NO_STRUCTURE,
    OTHER_LEVELS,
    RESAMPLED_SHARE,
    SIGNIFICANT,
    STABLE,
    describe_grades,
)

RUNNERS_UP = 3  # candidates to name beside the chosen one


def headline(answer: Answer) -> str:
    chosen = answer.row()
    if answer.evidence.verdict != NO_STRUCTURE:
        return f"{counted(chosen['clusters'], 'module')}, from {chosen['candidate']}"
    if chosen:
        return f"no structure; the modules of {chosen['candidate']} are given as requested"
    return "no structure"


def explanation(answer: Answer, folds: Folds) -> Iterator[tuple[str, str]]:
    """Each line's heading and its sentences."""
    evidence, chosen = answer.evidence, answer.row()
    if evidence.verdict == NO_STRUCTURE:
        yield "Why", _why_no_structure(evidence, len(answer.candidates), folds)
    elif chosen:
        shuffled = f"On shuffled data, the best candidate scores {evidence.shuffled:.3f}."
        yield "Why", f"{_describe_score(chosen, folds)} {_why_chosen(answer)} {shuffled}"
    if chosen:
        yield from _describe_choice(answer)
    yield "Samples", folds.note


def count_significant(tests: pd.DataFrame, modules: Run, finding: str) -> list[str]:
    """A sentence on how many modules are `finding`, such as "enriched"; or none, if there are no modules."""
    if len(modules.sizes) == 0:
        return []
    count = tests["cluster"][tests["q"] < SIGNIFICANT].nunique()
    share = f"{count:,} of {counted(len(modules.sizes), 'module')}"
    return [f"{share} {is_or_are(count)} {finding} (false discovery rate q < {SIGNIFICANT})."]


def _meaning_of_score(folds: Folds) -> str:
    if folds.folds:
        return "The score is the share of the variation in expression that the modules predict in held-out samples."
    return "The score is the share of the variation in expression that the modules explain beyond chance."


def _why_no_structure(evidence: Evidence, candidate_count: int, folds: Folds) -> str:
    tried = f"No candidate (algorithm and setting) of the {candidate_count} tried gives modules better than chance."
    if evidence.score <= 0:
        best = "None scores above 0, which is the score of having no modules at all."
    else:
        best = (
            f"The best, {evidence.best}, scores {evidence.score:.2g}, and would need over {evidence.needed:.2g} to "
            f"stand out from its score of {evidence.shuffled:.2g} on shuffled data."
        )
    return f"{tried} {best} {_meaning_of_score(folds)}"


def _describe_score(chosen: Mapping[str, Any], folds: Folds) -> str:
    trials = f"in {FOLDS}-fold cross-validation" if folds.folds else f"against {FOLDS} shuffled copies of the data"
    spread = f"from {chosen['score_low']:.3f} to {chosen['score_high']:.3f} {trials}"
    return f"These modules score {chosen['score']:.3f} ({spread}). {_meaning_of_score(folds)}"


def _why_chosen(answer: Answer) -> str:
    if answer.constraints.take:
        return f"You asked for this candidate. The best score of any is {answer.candidates['score'].max():.3f}."
    allowed = within_limits(answer.candidates, answer.constraints)
    if len(allowed) == 1:
        return "This is the only candidate (algorithm and setting) that could be chosen."
    tried, near = f"{len(allowed)} candidates (algorithms and settings)", len(near_best(allowed))
    if near == 1:
        return f"This is the best of {tried}, and no other scores within {TOLERANCE:.0%} of it."
    return (
        f"Of {tried}, {near} score within {TOLERANCE:.0%} of the best, {allowed['score'].max():.3f}. This one was "
        "chosen because it has the fewest modules among them."
    )


def _describe_choice(answer: Answer) -> Iterator[tuple[str, str]]:
    if flags := _limit_flags(answer.constraints):
        yield "Limits", f"The choice was limited by {listed(flags)}."

    allowed = within_limits(answer.candidates, answer.constraints)
    others = allowed[allowed["level"] != "chosen"].drop_duplicates("algorithm").head(RUNNERS_UP).to_dict("records")
    if others:
        described = listed(map(_describe_candidate, others))
        yield "Runners-up", f"The best alternatives, at most one from each algorithm: {described}."

    chosen = answer.levels["chosen"]
    yield "Genes", _describe_genes(chosen)
    if answer.resamples:
        yield "Modules", _describe_stability(chosen, answer.resamples)
        yield "Confidence", _describe_confidence(chosen)
    else:
        yield "Modules", "There are too few samples to leave any out, so stability and confidence were not measured."

    for level, comparison in OTHER_LEVELS.items():
        if row := answer.row(level):
            yield level.capitalize(), f"For {comparison} modules, see {_describe_candidate(row)}."
        else:
            yield level.capitalize(), f"No useful candidate has {comparison} modules."


def _limit_flags(constraints: Constraints) -> list[str]:
    """The limits that differ from their defaults, as they are given on the command line."""
    defaults = asdict(Constraints(constraints.take))
    changed = {name: value for name, value in asdict(constraints).items() if value != defaults[name]}
    return [f"{as_flag(name)} {value}" for name, value in changed.items()]


def _describe_candidate(row: Mapping[Any, Any]) -> str:
    return f"{row['candidate']} ({counted(row['clusters'], 'module')}, score {row['score']:.3f})"


def _describe_genes(level: Level) -> str:
    inside, clustered = len(set(level.modules.items.tolist())), level.modules.item_count
    text = f"{inside:,} of the {clustered:,} genes that were clustered ({inside / clustered:.0%}) are in a module."
    if filtered := int(level.members["reason"].str.startswith("set aside").sum()):
        text += f" Another {counted(filtered, 'gene')} {was_or_were(filtered)} filtered out before clustering."
    return text


def _describe_stability(level: Level, resamples: int) -> str:
    left_out = f"about {1 - RESAMPLED_SHARE:.0%} of the samples"
    text = describe_grades(level.clusters["grade"].tolist(), "module", left_out, resamples)
    if level.modules.item_count > MANY_GENES:
        text += f" To save time, fewer than the usual {RESAMPLES} resamples are used above {MANY_GENES:,} genes."
    return text


def _describe_confidence(level: Level) -> str:
    confident = level.members.index[level.members["confidence"] >= STABLE].nunique()
    return (
        f"{counted(confident, 'gene')} {has_or_have(confident)} a confidence of {STABLE} or more. Confidence is the "
        "share of resamples in which a gene stays in its module, and is predicted by it in the left-out samples."
    )
