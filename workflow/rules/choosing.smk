# The choose target for genes, as far as the modules. Each candidate algorithm is a job of its own.


rule plan_folds:
    """Divide the samples into folds, with the replicates of a condition together."""
    input:
        prepared=WORK / "{dataset}/prepare.json",
        clock=clock_of("plan_folds"),
    output:
        status=WORK / "{dataset}/plan_folds.json",
    log:
        LOGS / "{dataset}/plan_folds.log",
    priority: 1000
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory_for(demands.light),
        runtime=runtime_for(demands.light),
    params:
        table=context(annotation_of("sample_table")),
        replicates=lambda wildcards: replicates_hash(STUDY, wildcards.dataset),
        condition=setting(STUDY.listed("condition")),
        seed=SEED,
        code=code_of("plan_folds.py"),
        supervisor=supervisor_of("plan_folds", demands.light),
    shell:
        "{params.supervisor} --log={log:q} plan_folds.py"
        " --prepared={input.prepared:q} --table={params.table:q} --condition={params.condition:q} --seed={params.seed}"


rule score_candidates:
    """Run one algorithm at each of its settings, on all samples and in each fold, and score each on those held out."""
    input:
        matrix=WORK / "{dataset}/expression.npz",
        prepared=WORK / "{dataset}/prepare.json",
        planned=WORK / "{dataset}/plan_folds.json",
        built=threshold_if_needed,
        clock=clock_of("score_candidates"),
    output:
        runs=WORK / "{dataset}/score_candidates/{candidate}.runs.npz",
        gains=WORK / "{dataset}/score_candidates/{candidate}.gains.npz",
        status=WORK / "{dataset}/score_candidates/{candidate}.json",
    log:
        LOGS / "{dataset}/score_candidates/{candidate}.log",
    wildcard_constraints:
        candidate=one_of(CANDIDATES),
    priority: slowest_candidate_first
    conda:
        ENVIRONMENT
    threads: threads_for(demands.score_candidates)
    resources:
        mem_mb=memory_for(demands.score_candidates),
        runtime=runtime_for(demands.score_candidates),
    params:
        algorithm=setting(lambda wildcards: candidate_of(wildcards).name),
        plan=setting(lambda wildcards: asdict(candidate_of(wildcards).plan)),
        most_work=setting(lambda wildcards: candidate_of(wildcards).method.most_work),
        signed=setting(lambda wildcards: candidate_of(wildcards).method.needs_graph and GRAPH["signed"]),
        seed=SEED,
        threads=threads_within_memory(demands.score_candidates),
        plugin_folder=context(STUDY.plugin_folder),
        code=lambda wildcards: algorithm_hash("score_candidates.py", candidate_of(wildcards).plan, STUDY.plugin_folder),
        supervisor=supervisor_of("score_candidates", demands.score_candidates),
    shell:
        "{params.supervisor} --log={log:q} score_candidates.py"
        " --matrix={input.matrix:q} --planned={input.planned:q} --built={input.built:q} --signed={params.signed}"
        " --algorithm={params.algorithm:q} --plan={params.plan:q} --most-work={params.most_work} --seed={params.seed}"
        " --threads={params.threads} --plugin-folder={params.plugin_folder:q}"
        " --runs={output.runs:q} --gains={output.gains:q}"


rule weigh_evidence:
    """Give the verdict, by scoring the best candidate again on shuffled data."""
    input:
        matrix=WORK / "{dataset}/expression.npz",
        prepared=WORK / "{dataset}/prepare.json",
        planned=WORK / "{dataset}/plan_folds.json",
        gathered=of_each_candidate("score_candidates", "json"),
        scores=of_each_candidate("score_candidates", "runs.npz", "gains.npz"),
        clock=clock_of("weigh_evidence"),
    output:
        status=WORK / "{dataset}/weigh_evidence.json",
    log:
        LOGS / "{dataset}/weigh_evidence.log",
    conda:
        ENVIRONMENT
    threads: threads_for(demands.weigh_evidence)
    resources:
        mem_mb=memory_for(demands.weigh_evidence),
        runtime=runtime_for(demands.weigh_evidence),
    params:
        scored=in_work("score_candidates"),
        algorithms=setting(CANDIDATE_NAMES),
        threads=threads_within_memory(demands.weigh_evidence),
        plugin_folder=context(STUDY.plugin_folder),
        code=code_of("weigh_evidence.py"),
        supervisor=supervisor_of("weigh_evidence", demands.weigh_evidence),
    shell:
        "{params.supervisor} --log={log:q} weigh_evidence.py"
        " --matrix={input.matrix:q} --planned={input.planned:q} --scored={params.scored:q}"
        " --algorithms={params.algorithms:q} --threads={params.threads} --plugin-folder={params.plugin_folder:q}"


rule pick_levels:
    """Pick one clustering, a coarser and a finer one, and see how their modules hold when the samples are resampled."""
    input:
        matrix=WORK / "{dataset}/expression.npz",
        prepared=WORK / "{dataset}/prepare.json",
        planned=WORK / "{dataset}/plan_folds.json",
        weighed=WORK / "{dataset}/weigh_evidence.json",
        gathered=of_each_candidate("score_candidates", "json"),
        scores=of_each_candidate("score_candidates", "runs.npz", "gains.npz"),
        clock=clock_of("pick_levels"),
    output:
        files_of("pick_levels", CHOICE),
        modules=WORK / "{dataset}/modules.npz",
        status=WORK / "{dataset}/pick_levels.json",
    log:
        LOGS / "{dataset}/pick_levels.log",
    conda:
        ENVIRONMENT
    threads: threads_for(demands.pick_levels)
    resources:
        mem_mb=memory_for(demands.pick_levels),
        runtime=runtime_for(demands.pick_levels),
    params:
        scored=in_work("score_candidates"),
        algorithms=setting(CANDIDATE_NAMES),
        wishes=setting(STUDY.wishes),
        threads=threads_within_memory(demands.pick_levels),
        plugin_folder=context(STUDY.plugin_folder),
        folder=in_work("choice"),
        code=code_of("pick_levels.py"),
        supervisor=supervisor_of("pick_levels", demands.pick_levels),
    shell:
        "{params.supervisor} --log={log:q} pick_levels.py"
        " --matrix={input.matrix:q} --planned={input.planned:q} --weighed={input.weighed:q} --scored={params.scored:q}"
        " --algorithms={params.algorithms:q} --wishes={params.wishes:q} --threads={params.threads}"
        " --plugin-folder={params.plugin_folder:q} --modules={output.modules:q} --folder={params.folder:q}"
