# The choose target for samples and for cells. No rule after pick_groups has a part in the choice.


rule adjust_groups:
    """Give each sample or cell its coordinates, without outliers and the effects of the named batches."""
    input:
        matrix=WORK / "{dataset}/expression.npz",
        annotation_file=annotations_if_cells,
        files=user_file(lambda wildcards: STUDY.batch_files),
        prepared=required(WORK / "{dataset}/prepare.json"),
        checked=required(WORK / "{dataset}/check_annotations.json"),
    output:
        points=WORK / "{dataset}/points.npz",
        status=WORK / "{dataset}/adjust_groups.json",
    priority: 1000
    params:
        items=STUDY.items,
        annotations=untracked(asked_annotations),
        batches=lambda wildcards: columns_hash(STUDY, wildcards.dataset),
        adjust=ADJUST,
        seed=SEED,
    shell:
        supervised("adjust_groups.py", estimates.adjust_groups)


rule resample_groups:
    """Run one algorithm at each of its settings, on all samples or cells and on each resample."""
    input:
        points=WORK / "{dataset}/points.npz",
        prepared=required(WORK / "{dataset}/prepare.json"),
        adjusted=required(WORK / "{dataset}/adjust_groups.json"),
    output:
        clusterings=WORK / "{dataset}/resample_groups/{candidate}.npz",
        status=WORK / "{dataset}/resample_groups/{candidate}.json",
    params:
        algorithm=lambda wildcards: candidate_of(wildcards).name,
        plan=lambda wildcards: asdict(candidate_of(wildcards).plan),
        with_nulls=with_nulls,
        seed=SEED,
    shell:
        supervised("resample_groups.py", estimates.resample_groups, algorithm=candidate_of)


rule select_cluster:
    """For `within`, give the members of that cluster their coordinates afresh."""
    input:
        of_each_candidate("resample_groups", "npz"),
        matrix=WORK / "{dataset}/expression.npz",
        whole=WORK / "{dataset}/points.npz",
        source=user_file(source_if_cells),
        prepared=required(WORK / "{dataset}/prepare.json"),
        adjusted=required(WORK / "{dataset}/adjust_groups.json"),
        jobs=gathered(of_each_candidate("resample_groups", "json")),
    output:
        points=WORK / "{dataset}/points.within.npz",
        status=WORK / "{dataset}/select_cluster.json",
    params:
        items=STUDY.items,
        within=STUDY.within,
        algorithms=CANDIDATE_NAMES,
        options=lambda wildcards: dataset_of(wildcards).cell_options,
        annotations=untracked(asked_annotations),
        adjust=ADJUST,
        seed=SEED,
        resampled=in_work("resample_groups"),
    shell:
        supervised("select_cluster.py", estimates.select_cluster)


rule resample_within:
    """As resample_groups, on the members of that cluster."""
    input:
        points=WORK / "{dataset}/points.within.npz",
        prepared=required(WORK / "{dataset}/prepare.json"),
        selected=required(WORK / "{dataset}/select_cluster.json"),
    output:
        clusterings=WORK / "{dataset}/resample_within/{candidate}.npz",
        status=WORK / "{dataset}/resample_within/{candidate}.json",
    params:
        algorithm=lambda wildcards: candidate_of(wildcards).name,
        plan=lambda wildcards: asdict(candidate_of(wildcards).plan),
        with_nulls=with_nulls,
        seed=SEED,
    shell:
        supervised("resample_groups.py", estimates.resample_groups, algorithm=candidate_of)


rule pick_groups:
    """Give the verdict, and pick one clustering, a coarser and a finer one; or grade the user's clusters."""
    input:
        of_each_candidate(RESAMPLED, "npz"),
        points=WORK / "{dataset}" / POINTS,
        annotation_file=annotations_if_cells,
        files=user_file(lambda wildcards: [*STUDY.batch_files, *STUDY.cluster_files]),
        prepared=required(WORK / "{dataset}/prepare.json"),
        checked=required(WORK / "{dataset}/check_annotations.json"),
        jobs=gathered(of_each_candidate(RESAMPLED, "json")),
    output:
        STEPS["pick_groups"].files(GROUPS),
        clustered=WORK / "{dataset}/clustered.npz",
        levels=WORK / "{dataset}/levels.npz",
        status=WORK / "{dataset}/pick_groups.json",
    params:
        items=STUDY.items,
        algorithms=CANDIDATE_NAMES,
        constraints=STUDY.constraints,
        within=STUDY.within,
        annotations=untracked(asked_annotations),
        columns=lambda wildcards: columns_hash(STUDY, wildcards.dataset, for_answer=True),
        resampled=in_work(RESAMPLED),
        folder=in_work("groups"),
    shell:
        supervised("pick_groups.py", estimates.pick_groups)


rule find_markers:
    """Find the genes that mark each cluster. For cells it reads the source again, of which no copy is kept."""
    input:
        matrix=WORK / "{dataset}/expression.npz",
        points=WORK / "{dataset}/clustered.npz",
        levels=WORK / "{dataset}/levels.npz",
        source=user_file(source_if_cells),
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
        annotations=asked_annotations,
        folder=in_work("groups"),
    shell:
        supervised("compare_labels.py", estimates.pick_groups)


rule compare_survival:
    """Compare survival between the clusters of samples, with Kaplan-Meier curves and the log-rank test."""
    input:
        levels=WORK / "{dataset}/levels.npz",
        files=user_file(lambda wildcards: STUDY.label_files(wildcards.dataset)),
        prepared=required(WORK / "{dataset}/prepare.json"),
        picked=required(WORK / "{dataset}/pick_groups.json"),
    output:
        STEPS["compare_survival"].files(GROUPS),
        status=WORK / "{dataset}/compare_survival.json",
    params:
        annotations=asked_annotations,
        folder=in_work("groups"),
    shell:
        supervised("compare_survival.py", estimates.summary)


rule embed_groups:
    """Place the samples or cells in two dimensions, for the figures and the report."""
    input:
        points=WORK / "{dataset}/clustered.npz",
        levels=WORK / "{dataset}/levels.npz",
        annotation_file=annotations_if_cells,
        prepared=required(WORK / "{dataset}/prepare.json"),
        picked=required(WORK / "{dataset}/pick_groups.json"),
    output:
        STEPS["embed_groups"].files(GROUPS),
        status=WORK / "{dataset}/embed_groups.json",
    priority: 1
    params:
        folder=in_work("groups"),
    shell:
        supervised("embed_groups.py", estimates.draw_choice)


rule draw_groups:
    """Draw the figures of the chosen clusters, and the evidence for them."""
    input:
        tables=[GROUPS / f"{name}.tsv" for name in DRAWN_TABLES],
        compared=WORK / "{dataset}/compared.txt",
        prepared=required(WORK / "{dataset}/prepare.json"),
        picked=required(WORK / "{dataset}/pick_groups.json"),
        embedded=gathered(WORK / "{dataset}/embed_groups.json"),
        jobs=gathered([WORK / "{dataset}" / f"{step}.json" for step in DRAWN_STEPS]),
    output:
        STEPS["draw_groups"].files(GROUPS),
        status=WORK / "{dataset}/draw_groups.json",
    params:
        names=DRAWN_TABLES,
        dataset=lambda wildcards: dataset_of(wildcards).name,
        folder=in_work("groups"),
    shell:
        supervised("draw_groups.py", estimates.draw_choice)
