"""The summary that `choose` prints for genes. The report shows the same lines, and finds some by their heading."""

from collections.abc import Iterator, Mapping
from typing import Any

from clustrobust._utils.text import as_flag, counted, has_or_have, is_or_are, listed, was_or_were
from clustrobust.selection.compare_labels import STRONG_ASSOCIATION
from clustrobust.selection.constraints import Constraints, within_limits
from clustrobust.selection.genes.adjustment import Adjustment
from clustrobust.selection.genes.answer import CONSENSUS, SINGLE_RUN, Answer, Level
from clustrobust.selection.genes.folds import FOLDS, Folds
from clustrobust.selection.genes.levels import MANY_GENES
from clustrobust.selection.genes.verdict import Evidence
from clustrobust.selection.verdicts import (
    NO_STRUCTURE,
    OTHER_LEVELS,
    STABLE,
    describe_grades,
    describe_merges,
    given_headline,
)

RUNNERS_UP = 3  # candidates to name beside the chosen one


def headline(answer: Answer) -> str:
    chosen = answer.row()
    if answer.given:
        grades = answer.levels["chosen"].clusters["grade"].tolist()
        return given_headline(grades, "module", answer.verdict != NO_STRUCTURE)
    if answer.verdict != NO_STRUCTURE:
        return f"{counted(chosen['clusters'], 'module')}, from {chosen['source']}"
    if chosen:
        return f"no structure; the modules of {chosen['source']} are given as requested"
    return "no structure"


def explanation(answer: Answer, folds: Folds, adjustment: Adjustment) -> Iterator[tuple[str, str]]:
    """Each line's heading and its sentences."""
    evidence, chosen = answer.evidence, answer.row()
    if answer.given:
        yield from _describe_grading(answer, folds)
    elif evidence.verdict == NO_STRUCTURE:
        yield "Why", _why_no_structure(evidence, len(answer.candidates), folds)
    elif chosen:
        yield "Why", f"{_why_chosen(answer)} {_describe_score(chosen, evidence, folds)} {_how_made(answer)}"
    else:
        yield "Why", _why_none_came_back(evidence, folds)
    if chosen and not answer.given:
        yield from _describe_choice(answer)
    yield "Samples", folds.note
    if adjustment.done:
        yield "Adjusted", " ".join(adjustment.done)
    yield from (("Warning", text) for text in _warnings(answer, adjustment))


def _warnings(answer: Answer, adjustment: Adjustment) -> list[str]:
    """About outliers, batches, and how given modules were matched."""
    clusters = answer.levels["chosen"].clusters
    count = int((clusters["batch_association"] >= STRONG_ASSOCIATION).sum())
    warnings = [*adjustment.warnings, *(answer.given.notes if answer.given else ())]
    if not count:
        return warnings
    follows = (
        f"{count:,} of {counted(len(clusters), 'module')} mainly follow{'s' * (count == 1)} the batch, and may be "
        f"technical (a batch_association of {STRONG_ASSOCIATION} or more in clusters.tsv)."
    )
    return [*warnings, follows]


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
            f"stand out from its score of {_by_chance(evidence):z.2g} on shuffled data."
        )
    return f"{tried} {best} {_meaning_of_score(folds)}"


def _why_none_came_back(evidence: Evidence, folds: Folds) -> str:
    return (
        f"The best candidate (algorithm and setting), {evidence.best}, scores {evidence.score:.2g}, which is above "
        "chance. But when the samples are resampled, no group of its genes both stays together and is correlated "
        f"beyond noise. {_meaning_of_score(folds)} To see its clusters all the same, give --take {evidence.best}."
    )


def _by_chance(evidence: Evidence) -> float:
    return max(evidence.shuffled, evidence.shuffled_within_samples)


def _describe_score(chosen: Mapping[str, Any], evidence: Evidence, folds: Folds) -> str:
    trials = f"in {FOLDS}-fold cross-validation" if folds.folds else f"against {FOLDS} shuffled copies of the data"
    spread = f"from {chosen['score_low']:.3f} to {chosen['score_high']:.3f} {trials}"
    shuffled = f"On shuffled data, the best candidate scores {_by_chance(evidence):z.3f}."
    return f"It scores {chosen['score']:.3f} ({spread}). {_meaning_of_score(folds)} {shuffled}"


def _why_chosen(answer: Answer) -> str:
    name = answer.row()["candidate"]
    if answer.constraints.take:
        return f"You asked for {name}, where the best score of any candidate is {answer.candidates['score'].max():.3f}."
    names = within_limits(answer.candidates, answer.constraints)["candidate"].tolist()
    allowed = len(names if name in names else within_limits(answer.candidates, answer.constraints.on_candidates))
    tried = f"{counted(len(answer.candidates), 'candidate')} (algorithms and settings)"
    if len(answer.candidates) == 1:
        return f"{name} is the only candidate (algorithm and setting)."
    if not _limit_flags(answer.constraints) or allowed == len(answer.candidates):
        return f"{name} is the best of {tried}."
    return f"Of {tried}, {allowed} {is_or_are(allowed)} within your limits, and {name} is the best of those."


def _how_made(answer: Answer) -> str:
    if answer.row()["method"] == CONSENSUS:
        return "The modules are the groups of genes that this candidate keeps together when the samples are resampled."
    single = "The modules are those of a single run, and not a consensus"
    if answer.constraints.take:
        return f"{single}."
    if answer.levels["chosen"].resamples and _limit_flags(answer.constraints):
        return f"{single}, because the consensus is outside your limits."
    return f"{single}, because there are too few samples to resample."


def _describe_choice(answer: Answer) -> Iterator[tuple[str, str]]:
    if flags := _limit_flags(answer.constraints):
        yield "Limits", f"The choice was limited by {listed(flags)}."

    allowed = within_limits(answer.candidates, answer.constraints)
    others = allowed[allowed["level"] != "chosen"].drop_duplicates("algorithm").head(RUNNERS_UP).to_dict("records")
    if others:
        described = listed(map(_describe_candidate, others))
        yield "Runners-up", f"The best alternatives, at most one from each algorithm: {described}."

    yield from _describe_modules(answer.levels["chosen"])
    for level, comparison in OTHER_LEVELS.items():
        if level in answer.levels:
            yield level.capitalize(), f"For {comparison} modules, see {_describe_level(level, answer.levels[level])}."
        else:
            yield level.capitalize(), f"There is no useful level with {comparison} modules."
    if components := answer.levels.get("components"):
        yield "Components", f"For modules that may overlap, see {_describe_level('components', components)}."


def _describe_grading(answer: Answer, folds: Folds) -> Iterator[tuple[str, str]]:
    best, chosen = answer.candidates["candidate"].iloc[0], answer.levels["chosen"]
    tried = f"the best of {counted(len(answer.candidates), 'candidate')} (algorithms and settings)"
    method = f"The samples were resampled, and the genes were clustered again with {best}, {tried}."
    yield "Why", f"Your modules are from the column {chosen.row['run']!r}. {method}"
    if answer.evidence.verdict == NO_STRUCTURE:
        yield "Evidence", _why_no_structure(answer.evidence, len(answer.candidates), folds)
    yield from _describe_modules(chosen)
    assert answer.partners is not None
    yield "Merge", describe_merges(chosen.clusters["label"].tolist(), answer.partners, "module")


def _describe_modules(level: Level) -> Iterator[tuple[str, str]]:
    yield "Genes", _describe_genes(level)
    if level.resamples:
        yield "Modules", _describe_stability(level)
        yield "Confidence", _describe_confidence(level)
    else:
        yield "Modules", "There are too few samples to resample, so stability and confidence were not measured."


def _describe_level(name: str, level: Level) -> str:
    count, stable = len(level.clusters), int((level.clusters["grade"] == "stable").sum())
    source = "" if level.row["method"] == CONSENSUS else f" from {level.row['source']}"
    grades = f", {stable:,} stable" if level.resamples else ""
    return f"{name}/ ({counted(count, 'module')}{source}{grades}, with {level.row['share']:.0%} of the genes)"


def _limit_flags(constraints: Constraints) -> list[str]:
    """The limits that differ from their defaults, as they are given on the command line."""
    return [f"{as_flag(name)} {value}" for name, value in constraints.given.items() if name != "take"]


def _describe_candidate(row: Mapping[Any, Any]) -> str:
    return f"{row['candidate']} ({counted(row['clusters'], 'module')}, score {row['score']:.3f})"


def _describe_genes(level: Level) -> str:
    inside, clustered = len(set(level.modules.items.tolist())), level.modules.item_count
    text = f"{inside:,} of the {clustered:,} genes that were clustered ({inside / clustered:.0%}) are in a module."
    if inside < clustered:
        text += " members.tsv gives the reason for each of the others."
    if filtered := int(level.members["reason"].str.startswith("set aside").sum()):
        text += f" Another {counted(filtered, 'gene')} {was_or_were(filtered)} filtered out before clustering."
    return text


def _describe_stability(level: Level) -> str:
    text = describe_grades(level.clusters["grade"].tolist(), "genes", level.resamples)
    if level.modules.item_count > MANY_GENES:
        text += f" To save time, half the usual number of resamples is used above {MANY_GENES:,} genes."
    return text


def _describe_confidence(level: Level) -> str:
    confident = level.members.index[level.members["confidence"] >= STABLE].nunique()
    also = ", and is predicted by it in the left-out samples" if level.row["method"] == SINGLE_RUN else ""
    return (
        f"{counted(confident, 'gene')} {has_or_have(confident)} a confidence of {STABLE} or more. Confidence is the "
        f"share of resamples in which a gene stays in its module{also}."
    )
