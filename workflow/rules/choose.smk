# The first and the last step of the choose target, whatever is clustered.
localrules:
    check_choice,
    write_choice,


rule check_choice:
    """Stop before any clustering if the sample table or the labels do not fit the data."""
    input:
        files=user_file(lambda wildcards: [file for dataset in DATASETS for file in STUDY.label_files(dataset)]),
        prepared=gathered(for_each("{dataset}/prepare.json")),
        checked=required(WITH_DATA),
    output:
        status=WORK / "check_choice.status.json",
    log:
        LOGS / "check_choice.log",
    priority: 1001
    params:
        annotations=lambda wildcards: {dataset: annotations_of(STUDY, dataset) for dataset in DATASETS},
    shell:
        supervised("check_choice.py", demands.summary, essential=True)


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
    log:
        LOGS / "write_choice.log",
    params:
        steps=steps_of_choice,
        items=STUDY.items,
        idle=STUDY.idle_options,
        run=untracked(described_run),
    shell:
        supervised("write_choice.py", essential=True)
