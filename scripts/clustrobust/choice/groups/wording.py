"""The answer for samples or cells in a few plain lines."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from clustrobust.choice.groups.answer import Answer
from clustrobust.choice.groups.grouping import Grouping
from clustrobust.choice.verdicts import GRADES, STABLE, grade


def headline(answer: Answer) -> str:
    chosen, borderline = answer.levels["chosen"], " (borderline)" * answer.verdict.borderline
    if not answer.verdict.has_clusters:
        return f"no structure{borderline}" + f"; {chosen.name} was taken all the same" * bool(answer.picked)
    return f"{_clusters(chosen)} of {answer.items}{borderline}, from {chosen.name}"


def explanation(answer: Answer, start: str) -> Iterator[tuple[str, str]]:
    """Each line's heading and its sentences. `start` says what the items were clustered on."""
    yield "Why", answer.verdict.why
    if answer.verdict.borderline:
        remedy = (
            "Confirm the clusters in other data." if answer.verdict.has_clusters else "More data may show clusters."
        )
        yield "Caution", f"The verdict is borderline. {remedy}"
    if answer.picked and answer.picked["chosen"] != answer.verdict.candidates.index[0]:
        yield "Taken", f"{answer.levels['chosen'].name} is the best of those that you asked for."
    aside = "".join(f" Set aside, as {why}: {len(own):,}." for why, own in answer.data.set_aside.items() if own)
    yield "Start", f"{len(answer.data.rows):,} {answer.items} were clustered on {start}.{aside}"
    if not answer.picked:
        return
    chosen = answer.levels["chosen"]
    outliers = f" Outliers, in no cluster: {count:,}." if (count := np.count_nonzero(chosen.labels < 0)) else ""
    sure = f"{np.count_nonzero(chosen.confidence >= STABLE):,} {answer.items} have a confidence of {STABLE} or more."
    yield "Clusters", f"{_grades(chosen)}. {sure}{outliers}"
    for level in ("coarser", "finer"):
        own = answer.levels.get(level)
        yield (
            level.capitalize(),
            f"{own.name} ({_clusters(own)}: {_grades(own)})." if own else f"No useful candidate is {level}.",
        )


def _clusters(grouping: Grouping) -> str:
    return f"{len(grouping.sizes)} cluster{'s' * (len(grouping.sizes) != 1)}"


def _grades(grouping: Grouping) -> str:
    counts = Counter(map(grade, grouping.stability))
    return ", ".join(f"{counts[word]} {word}" for word in GRADES if counts[word]) or "Not resampled"
