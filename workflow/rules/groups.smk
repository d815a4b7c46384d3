# The choose target for samples and for cells. Only the first two rules have a part in the choice.


rule resample_groups:
    """Run one algorithm at each of its settings, on all samples or cells and on each resample."""
    input:
        matrix=WORK / "{dataset}/expression.npz",
        prepared=WORK / "{dataset}/prepare.json",
        clock=clock_of("resample_groups"),
    output:
        groupings=WORK / "{dataset}/resample_groups/{candidate}.npz",
        status=WORK / "{dataset}/resample_groups/{candidate}.json",
    log:
        LOGS / "{dataset}/resample_groups/{candidate}.log",
    wildcard_constraints:
        candidate=one_of(CANDIDATES),
    conda:
        ENVIRONMENT
    threads: threads_for(demands.resample_groups)
    resources:
        mem_mb=memory_for(demands.resample_groups),
        runtime=runtime_for(demands.resample_groups),
    params:
        clustered=setting(STUDY.items),
        algorithm=setting(lambda wildcards: candidate_of(wildcards).name),
        plan=setting(lambda wildcards: asdict(candidate_of(wildcards).plan)),
        seed=SEED,
        threads=threads_within_memory(demands.resample_groups),
        plugin_folder=context(STUDY.plugin_folder),
        code=lambda wildcards: algorithm_hash("resample_groups.py", candidate_of(wildcards).plan, STUDY.plugin_folder),
        supervisor=supervisor_of("resample_groups", demands.resample_groups),
    shell:
        "{params.supervisor} --log={log:q} resample_groups.py"
        " --matrix={input.matrix:q} --prepared={input.prepared:q} --items={params.clustered:q}"
        " --algorithm={params.algorithm:q} --plan={params.plan:q} --seed={params.seed} --threads={params.threads}"
        " --plugin-folder={params.plugin_folder:q} --groupings={output.groupings:q}"


rule pick_groups:
    """Give the verdict, and pick one clustering, a coarser and a finer one."""
    input:
        matrix=WORK / "{dataset}/expression.npz",
        prepared=WORK / "{dataset}/prepare.json",
        gathered=of_each_candidate("resample_groups", "json"),
        groupings=of_each_candidate("resample_groups", "npz"),
        clock=clock_of("pick_groups"),
    output:
        files_of("pick_groups", GROUPS),
        levels=WORK / "{dataset}/levels.npz",
        status=WORK / "{dataset}/pick_groups.json",
    log:
        LOGS / "{dataset}/pick_groups.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory_for(demands.pick_groups),
        runtime=runtime_for(demands.pick_groups),
    params:
        clustered=setting(STUDY.items),
        resampled=in_work("resample_groups"),
        algorithms=setting(CANDIDATE_NAMES),
        wishes=setting(STUDY.wishes),
        folder=in_work("groups"),
        code=code_of("pick_groups.py"),
        supervisor=supervisor_of("pick_groups", demands.pick_groups),
    shell:
        "{params.supervisor} --log={log:q} pick_groups.py"
        " --matrix={input.matrix:q} --prepared={input.prepared:q} --items={params.clustered:q}"
        " --resampled={params.resampled:q} --algorithms={params.algorithms:q} --wishes={params.wishes:q}"
        " --levels={output.levels:q} --folder={params.folder:q}"


rule find_markers:
    """Find the genes that mark each cluster. For cells it reads the source again, of which no copy is kept."""
    input:
        matrix=WORK / "{dataset}/expression.npz",
        prepared=WORK / "{dataset}/prepare.json",
        levels=WORK / "{dataset}/levels.npz",
        picked=WORK / "{dataset}/pick_groups.json",
        clock=clock_of("find_markers"),
    output:
        files_of("find_markers", GROUPS),
        status=WORK / "{dataset}/find_markers.json",
    log:
        LOGS / "{dataset}/find_markers.log",
    priority: 1
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory_for(demands.find_markers),
        runtime=runtime_for(demands.find_markers),
    params:
        source=context(source_of),
        options=setting(lambda wildcards: dataset_of(wildcards).cell_options),
        folder=in_work("groups"),
        code=code_of("find_markers.py"),
        supervisor=supervisor_of("find_markers", demands.find_markers),
    shell:
        "{params.supervisor} --log={log:q} find_markers.py"
        " --matrix={input.matrix:q} --prepared={input.prepared:q} --source={params.source:q}"
        " --options={params.options:q} --levels={input.levels:q} --folder={params.folder:q}"


rule compare_labels:
    """Compare the clusters with known labels, batches and sequencing depth."""
    input:
        prepared=WORK / "{dataset}/prepare.json",
        known=known_if_cells,
        levels=WORK / "{dataset}/levels.npz",
        members=GROUPS / "members.tsv",
        picked=WORK / "{dataset}/pick_groups.json",
        clock=clock_of("compare_labels"),
    output:
        files_of("compare_labels", GROUPS),
        compared=WORK / "{dataset}/compared.txt",
        status=WORK / "{dataset}/compare_labels.json",
    log:
        LOGS / "{dataset}/compare_labels.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory_for(demands.pick_groups),
        runtime=runtime_for(demands.pick_groups),
    params:
        labels=setting(lambda wildcards: STUDY.labels(wildcards.dataset)),
        batch=setting(STUDY.listed("batch")),
        sha256=lambda wildcards: [checksum(file) for file in STUDY.label_files(wildcards.dataset)],
        folder=in_work("groups"),
        code=code_of("compare_labels.py"),
        supervisor=supervisor_of("compare_labels", demands.pick_groups),
    shell:
        "{params.supervisor} --log={log:q} compare_labels.py"
        " --prepared={input.prepared:q} --own={input.known:q} --levels={input.levels:q} --labels={params.labels:q}"
        " --batch={params.batch:q} --compared={output.compared:q} --folder={params.folder:q}"


rule draw_groups:
    """Draw the evidence and the consensus of samples, or the tree of cells."""
    input:
        tables=[GROUPS / f"{name}.tsv" for name in ("candidates", "members", "consensus", "tree")],
        prepared=WORK / "{dataset}/prepare.json",
        picked=WORK / "{dataset}/pick_groups.json",
        clock=clock_of("draw_groups"),
    output:
        files_of("draw_groups", GROUPS),
        status=WORK / "{dataset}/draw_groups.json",
    log:
        LOGS / "{dataset}/draw_groups.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory_for(demands.pick_groups),
        runtime=runtime_for(demands.pick_groups),
    params:
        clustered=setting(STUDY.items),
        dataset=setting(lambda wildcards: dataset_of(wildcards).name),
        folder=in_work("groups"),
        code=code_of("draw_groups.py"),
        supervisor=supervisor_of("draw_groups", demands.pick_groups),
    shell:
        "{params.supervisor} --log={log:q} draw_groups.py"
        " --items={params.clustered:q} --dataset={params.dataset:q} --folder={params.folder:q}"
