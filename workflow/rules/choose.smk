# The first and the last step of the choose target, whatever is clustered.


rule check_annotations:
    """Stop before any clustering if the sample table or labels do not fit new data. For older data, start-up does."""
    input:
        prepared=gathered(WORK / "{dataset}/prepare.json"),
    output:
        status=WORK / "{dataset}/check_annotations.json",
    priority: 1001
    localrule: True
    params:
        annotations=untracked(asked_annotations),
    shell:
        supervised("check_annotations.py", estimates.summary, essential=True)


rule write_choice:
    """Tabulate each dataset's verdict, and sum it up in choice/<dataset>/summary.txt."""
    input:
        published_files("choice"),
        jobs=gathered(jobs_of_choice),
        checked=required([WITH_DATA, LAYOUT.listing("choice")]),
    output:
        table=report(LAYOUT.table("choice"), category="Tables"),
        provenance=LAYOUT.choice_provenance,
        status=WORK / "write_choice.status.json",
    localrule: True
    params:
        steps=steps_of_choice,
        items=STUDY.items,
        inapplicable=STUDY.inapplicable_options,
        run=untracked(described_run),
    shell:
        supervised("write_choice.py", essential=True)
