from clustrobust.tables.claims import CLAIMS, GROUPS, claims_on_other_data
from report.figures.made_up import LINKAGES


def judged(lowest=0.8, **changes):
    rows = {name: {"mean": 0.3, "cv": 0.2} for name in (*LINKAGES, *GROUPS)}
    rows |= {"hierarchical": {"mean": 0.9, "cv": 0.01}, "paraclique": {"mean": 0.9, "cv": 0.1}}
    rows["click"]["cv"] = 0.4
    usual = {"reading": "", "datasets": 3, "trivial": 0, "departure": ""}
    replication = [{"algorithm": name, **usual, **row, **changes.get(name, {})} for name, row in rows.items()]
    sweeps = [{"dataset": "a", "algorithm": name, "robustness": lowest} for name in LINKAGES]
    return claims_on_other_data(replication, sweeps)


def verdicts(*arguments, **changes):
    return "".join(row["verdict"][0] for row in judged(*arguments, **changes))


def test_on_other_data_each_general_claim_holds_fails_or_is_not_testable():
    assert [row["claim"] for row in judged()] == list(CLAIMS)
    assert verdicts() == "hhhhhhnnn"
    assert verdicts(0.72) == "fhhhhhnnn"
    assert verdicts(hierarchical={"mean": 0.8, "cv": 0.15}) == "hfhhfhnnn"
    assert verdicts(qt={"mean": 0.6, "cv": 0.5}) == "hhhfhfnnn"
    assert verdicts(paraclique={"mean": None}) == "hhnhnnnnn"
    assert verdicts(ward={"departure": "top 500 on b"})[0] == "n"


def test_a_claim_that_rests_on_a_trivial_robustness_says_so():
    assert "trivially 1 for paraclique on 2 of 3 datasets" in judged(paraclique={"trivial": 2})[2]["detail"]
