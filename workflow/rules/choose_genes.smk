# The choose target for genes. Each candidate algorithm is a job of its own. No rule after pick_levels affects the choice.


rule adjust_samples:
    """Remove batch effects and other technical effects. The modules are found in this matrix."""
    input:
        matrix=WORK / "{dataset}/expression.npz",
        files=user_file(lambda wildcards: STUDY.batch_files),
        prepared=required(WORK / "{dataset}/prepare.json"),
        checked=required(WORK / "{dataset}/check_annotations.json"),
    output:
        adjusted=WORK / "{dataset}/adjusted.npz",
        status=WORK / "{dataset}/adjust_samples.json",
    priority: 1000
    params:
        table=untracked(annotation_of("sample_table")),
        design=lambda wildcards: design_hash(STUDY, wildcards.dataset),
        condition=STUDY.listed("condition"),
        batch=STUDY.listed("batch"),
        enabled=ADJUST,
    shell:
        supervised("adjust_samples.py", estimates.adjust_samples)


rule plan_folds:
    """Divide the samples into folds, with replicates and near-duplicates together."""
    input:
        matrix=WORK / "{dataset}/adjusted.npz",
        prepared=required(WORK / "{dataset}/prepare.json"),
        adjusted=required(WORK / "{dataset}/adjust_samples.json"),
    output:
        status=WORK / "{dataset}/plan_folds.json",
    priority: 1000
    params:
        seed=SEED,
    shell:
        supervised("plan_folds.py", estimates.adjust_samples)


rule score_candidates:
    """Run one algorithm at each of its settings, on all samples and in each fold, and score each on those held out."""
    input:
        matrix=WORK / "{dataset}/adjusted.npz",
        prepared=required(WORK / "{dataset}/prepare.json"),
        adjusted=required(WORK / "{dataset}/adjust_samples.json"),
        planned=required(WORK / "{dataset}/plan_folds.json"),
        built=required(if_graph_method("build_graph.json", candidate_of)),
    output:
        runs=WORK / "{dataset}/score_candidates/{candidate}.runs.npz",
        gains=WORK / "{dataset}/score_candidates/{candidate}.gains.npz",
        status=WORK / "{dataset}/score_candidates/{candidate}.json",
    priority: slowest_first(estimates.score_candidates)
    params:
        algorithm=lambda wildcards: candidate_of(wildcards).name,
        plan=lambda wildcards: asdict(candidate_of(wildcards).plan),
        most_work=lambda wildcards: candidate_of(wildcards).method.most_work,
        signed=lambda wildcards: candidate_of(wildcards).method.needs_graph and GRAPH["signed"],
        seed=SEED,
    shell:
        supervised("score_candidates.py", estimates.score_candidates, algorithm=candidate_of)


rule weigh_evidence:
    """Give the verdict, by scoring the best candidate again on shuffled data."""
    input:
        of_each_candidate("score_candidates", "runs.npz", "gains.npz"),
        matrix=WORK / "{dataset}/adjusted.npz",
        prepared=required(WORK / "{dataset}/prepare.json"),
        adjusted=required(WORK / "{dataset}/adjust_samples.json"),
        planned=required(WORK / "{dataset}/plan_folds.json"),
        jobs=gathered(of_each_candidate("score_candidates", "json")),
    output:
        status=WORK / "{dataset}/weigh_evidence.json",
    params:
        algorithms=CANDIDATE_NAMES,
        scored=in_work("score_candidates"),
    shell:
        supervised("weigh_evidence.py", estimates.weigh_evidence)


rule pick_levels:
    """Make the best candidate's consensus at each level, or take the user's modules, and measure their stability."""
    input:
        of_each_candidate("score_candidates", "runs.npz", "gains.npz"),
        matrix=WORK / "{dataset}/adjusted.npz",
        prepared=required(WORK / "{dataset}/prepare.json"),
        adjusted=required(WORK / "{dataset}/adjust_samples.json"),
        planned=required(WORK / "{dataset}/plan_folds.json"),
        files=user_file(lambda wildcards: STUDY.cluster_files),
        checked=required(WORK / "{dataset}/check_annotations.json"),
        weighed=required(WORK / "{dataset}/weigh_evidence.json"),
    output:
        STEPS["pick_levels"].files(CHOICE),
        modules=WORK / "{dataset}/modules.npz",
        status=WORK / "{dataset}/pick_levels.json",
    params:
        algorithms=CANDIDATE_NAMES,
        constraints=STUDY.constraints,
        clusters=STUDY.applicable("clusters"),
        scored=in_work("score_candidates"),
        folder=in_work("choice"),
    shell:
        supervised("pick_levels.py", estimates.pick_levels)


rule enrich_modules:
    """Test each module against each known gene set."""
    input:
        matrix=WORK / "{dataset}/adjusted.npz",
        modules=WORK / "{dataset}/modules.npz",
        gene_sets=user_file(annotation_of("gene_sets")),
        prepared=required(WORK / "{dataset}/prepare.json"),
        picked=required(WORK / "{dataset}/pick_levels.json"),
    output:
        STEPS["enrich_modules"].files(CHOICE),
        status=WORK / "{dataset}/enrich_modules.json",
    params:
        folder=in_work("choice"),
    shell:
        supervised("enrich_modules.py", estimates.enrich_modules)


rule associate_traits:
    """Test each eigengene against each column of the sample table, or else each of a DataSet's own factors."""
    input:
        matrix=WORK / "{dataset}/adjusted.npz",
        modules=WORK / "{dataset}/modules.npz",
        table=user_file(annotation_of("sample_table")),
        prepared=required(WORK / "{dataset}/prepare.json"),
        picked=required(WORK / "{dataset}/pick_levels.json"),
    output:
        STEPS["associate_traits"].files(CHOICE),
        matched=WORK / "{dataset}/traits.txt",
        status=WORK / "{dataset}/associate_traits.json",
    params:
        folder=in_work("choice"),
    shell:
        supervised("associate_traits.py")


rule compare_modules:
    """Test whether each module holds together in the study's other datasets."""
    input:
        of_other_datasets("expression.npz"),
        matrix=WORK / "{dataset}/adjusted.npz",
        modules=WORK / "{dataset}/modules.npz",
        prepared=required(WORK / "{dataset}/prepare.json"),
        picked=required(WORK / "{dataset}/pick_levels.json"),
        jobs=gathered(of_other_datasets("prepare.json")),
    output:
        STEPS["compare_modules"].files(CHOICE),
        status=WORK / "{dataset}/compare_modules.json",
    params:
        others=lambda wildcards: [name for name in DATASET_NAMES if key(name) != wildcards.dataset],
        seed=SEED,
        folder=in_work("choice"),
    shell:
        supervised("compare_modules.py", estimates.compare_modules)


rule draw_modules:
    """Draw the chosen modules' profiles and traits, and the candidates' scores."""
    input:
        matrix=WORK / "{dataset}/adjusted.npz",
        modules=WORK / "{dataset}/modules.npz",
        tables=[CHOICE / f"{name}.tsv" for name in ("candidates", "clusters", "eigengenes", "traits")],
        matched=WORK / "{dataset}/traits.txt",
        prepared=required(WORK / "{dataset}/prepare.json"),
        adjusted=required(WORK / "{dataset}/adjust_samples.json"),
        picked=required(WORK / "{dataset}/pick_levels.json"),
        jobs=gathered(WORK / "{dataset}/associate_traits.json"),
    output:
        STEPS["draw_modules"].files(CHOICE),
        status=WORK / "{dataset}/draw_modules.json",
    priority: 1
    params:
        dataset=lambda wildcards: dataset_of(wildcards).name,
        folder=in_work("choice"),
    shell:
        supervised("draw_modules.py", estimates.draw_choice)
