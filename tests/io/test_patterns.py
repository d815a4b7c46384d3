import random
import shlex

import pytest

from clustrobust.io.patterns import Patterns, flags, from_cell, patterns_for, to_cell

PIECES = ["S", "1", "2", "10", "_", " ", "LFQ", "[%]", "*", "?", "!", "-", "|", "'", "ko"]


def awkward_names(seed):
    rng = random.Random(seed)
    names = sorted({"".join(rng.choices(PIECES, k=rng.randint(1, 4))).strip() for _ in range(12)} - {""})
    rng.shuffle(names)
    cut = rng.randint(1, len(names))
    return names[:cut], names[cut:]


def test_suggested_patterns_pick_exactly_what_was_chosen():
    for seed in range(500):
        chosen, others = awkward_names(seed)
        patterns = Patterns(patterns_for(chosen, others))
        assert list(filter(patterns.allows, chosen + others)) == chosen, seed


def test_patterns_survive_a_shell_and_a_cell_of_the_sheet():
    for seed in range(200):
        chosen, others = awkward_names(seed)
        patterns = patterns_for(chosen, others)
        pasted = [word.removeprefix("--samples=") for word in shlex.split(flags("--samples", patterns))]
        assert [word for word in pasted if word != "--samples"] == patterns
        assert list(filter(Patterns(from_cell(to_cell(patterns))).allows, chosen + others)) == chosen, seed


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ([], ["S1", "S10", "s2", "Mass [kDa]"]),
        (["S?"], ["S1"]),
        (["S*", "!*0"], ["S1"]),
        (["!S*"], ["s2", "Mass [kDa]"]),
        (["Mass [kDa]", "s[0-9]"], ["s2", "Mass [kDa]"]),
    ],
)
def test_what_patterns_allow(given, kept):
    assert list(filter(Patterns(given).allows, ["S1", "S10", "s2", "Mass [kDa]"])) == kept
