# The choose target for samples and for cells. Only the first two rules have a part in the choice.


rule resample_groups:
    """Run one algorithm at each of its settings, on all samples or cells and on each resample."""
    input:
        matrix=WORK / "{dataset}/expression.npz",
        prepared=required(WORK / "{dataset}/prepare.json"),
        checked=required(WORK / "{dataset}/check_annotations.json"),
    output:
        clusterings=WORK / "{dataset}/resample_groups/{candidate}.npz",
        status=WORK / "{dataset}/resample_groups/{candidate}.json",
    params:
        items=STUDY.items,
        algorithm=lambda wildcards: candidate_of(wildcards).name,
        plan=lambda wildcards: asdict(candidate_of(wildcards).plan),
        seed=SEED,
    shell:
        supervised("resample_groups.py", estimates.resample_groups, algorithm=candidate_of)


rule pick_groups:
    """Give the verdict, and pick one clustering, a coarser and a finer one."""
    input:
        of_each_candidate("resample_groups", "npz"),
        matrix=WORK / "{dataset}/expression.npz",
        prepared=required(WORK / "{dataset}/prepare.json"),
        jobs=gathered(of_each_candidate("resample_groups", "json")),
    output:
        STEPS["pick_groups"].files(GROUPS),
        levels=WORK / "{dataset}/levels.npz",
        status=WORK / "{dataset}/pick_groups.json",
    params:
        items=STUDY.items,
        algorithms=CANDIDATE_NAMES,
        constraints=STUDY.constraints,
        resampled=in_work("resample_groups"),
        folder=in_work("groups"),
    shell:
        supervised("pick_groups.py", estimates.pick_groups)


rule find_markers:
    """Find the genes that mark each cluster. For cells it reads the source again, of which no copy is kept."""
    input:
        matrix=WORK / "{dataset}/expression.npz",
        levels=WORK / "{dataset}/levels.npz",
        source=user_file(lambda wildcards: source_of(wildcards) if STUDY.is_of_cells(wildcards.dataset) else None),
        prepared=required(WORK / "{dataset}/prepare.json"),
        picked=required(WORK / "{dataset}/pick_groups.json"),
    output:
        STEPS["find_markers"].files(GROUPS),
        status=WORK / "{dataset}/find_markers.json",
    priority: 1
    params:
        options=lambda wildcards: dataset_of(wildcards).cell_options,
        folder=in_work("groups"),
    shell:
        supervised("find_markers.py", estimates.find_markers)


rule compare_labels:
    """Compare the clusters with known labels, batches and sequencing depth."""
    input:
        matrix=WORK / "{dataset}/expression.npz",
        annotation_file=annotations_if_cells,
        levels=WORK / "{dataset}/levels.npz",
        files=user_file(lambda wildcards: STUDY.label_files(wildcards.dataset)),
        prepared=required(WORK / "{dataset}/prepare.json"),
        picked=required(WORK / "{dataset}/pick_groups.json"),
    output:
        STEPS["compare_labels"].files(GROUPS),
        compared=WORK / "{dataset}/compared.txt",
        status=WORK / "{dataset}/compare_labels.json",
    params:
        labels=lambda wildcards: STUDY.labels(wildcards.dataset),
        batch=STUDY.listed("batch"),
        folder=in_work("groups"),
    shell:
        supervised("compare_labels.py", estimates.pick_groups)


rule draw_groups:
    """Draw the evidence and the consensus of samples, or the tree of cells."""
    input:
        tables=[GROUPS / f"{name}.tsv" for name in ("candidates", "members", "consensus", "tree")],
        prepared=required(WORK / "{dataset}/prepare.json"),
        picked=required(WORK / "{dataset}/pick_groups.json"),
    output:
        STEPS["draw_groups"].files(GROUPS),
        status=WORK / "{dataset}/draw_groups.json",
    params:
        items=STUDY.items,
        dataset=lambda wildcards: dataset_of(wildcards).name,
        folder=in_work("groups"),
    shell:
        supervised("draw_groups.py", estimates.pick_groups)
