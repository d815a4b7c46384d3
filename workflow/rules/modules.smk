# The choose target for genes, from the modules on. Nothing here has a part in the choice.


rule enrich_modules:
    """Test each module against each known gene set."""
    input:
        matrix=WORK / "{dataset}/expression.npz",
        prepared=WORK / "{dataset}/prepare.json",
        modules=WORK / "{dataset}/modules.npz",
        picked=WORK / "{dataset}/pick_levels.json",
        clock=clock_of("enrich_modules"),
    output:
        files_of("enrich_modules", CHOICE),
        status=WORK / "{dataset}/enrich_modules.json",
    log:
        LOGS / "{dataset}/enrich_modules.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory_for(demands.enrich_modules),
        runtime=runtime_for(demands.enrich_modules),
    params:
        gene_sets=context(annotation_of("gene_sets")),
        sha256=checksum_of("gene_sets"),
        folder=in_work("choice"),
        code=code_of("enrich_modules.py"),
        supervisor=supervisor_of("enrich_modules", demands.enrich_modules),
    shell:
        "{params.supervisor} --log={log:q} enrich_modules.py"
        " --matrix={input.matrix:q} --modules={input.modules:q} --gene-sets={params.gene_sets:q}"
        " --folder={params.folder:q}"


rule associate_traits:
    """Test each eigengene against each column of the sample table, or else each of a DataSet's own factors."""
    input:
        matrix=WORK / "{dataset}/expression.npz",
        prepared=WORK / "{dataset}/prepare.json",
        modules=WORK / "{dataset}/modules.npz",
        picked=WORK / "{dataset}/pick_levels.json",
        clock=clock_of("associate_traits"),
    output:
        files_of("associate_traits", CHOICE),
        status=WORK / "{dataset}/associate_traits.json",
    log:
        LOGS / "{dataset}/associate_traits.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory_for(demands.light),
        runtime=runtime_for(demands.light),
    params:
        table=context(annotation_of("sample_table")),
        sha256=checksum_of("sample_table"),
        folder=in_work("choice"),
        code=code_of("associate_traits.py"),
        supervisor=supervisor_of("associate_traits", demands.light),
    shell:
        "{params.supervisor} --log={log:q} associate_traits.py"
        " --matrix={input.matrix:q} --prepared={input.prepared:q} --modules={input.modules:q} --table={params.table:q}"
        " --folder={params.folder:q}"


rule compare_modules:
    """Test whether each module holds together in the study's other datasets."""
    input:
        matrix=WORK / "{dataset}/expression.npz",
        prepared=WORK / "{dataset}/prepare.json",
        modules=WORK / "{dataset}/modules.npz",
        picked=WORK / "{dataset}/pick_levels.json",
        others=of_other_datasets("expression.npz"),
        gathered=of_other_datasets("prepare.json"),
        clock=clock_of("compare_modules"),
    output:
        files_of("compare_modules", CHOICE),
        status=WORK / "{dataset}/compare_modules.json",
    log:
        LOGS / "{dataset}/compare_modules.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory_for(demands.compare_modules),
        runtime=runtime_for(demands.compare_modules),
    params:
        results=context(RESULTS),
        others=setting(lambda wildcards: [name for name in DATASET_NAMES if key(name) != wildcards.dataset]),
        seed=SEED,
        folder=in_work("choice"),
        code=code_of("compare_modules.py"),
        supervisor=supervisor_of("compare_modules", demands.compare_modules),
    shell:
        "{params.supervisor} --log={log:q} compare_modules.py"
        " --matrix={input.matrix:q} --modules={input.modules:q} --results={params.results:q} --others={params.others:q}"
        " --seed={params.seed} --folder={params.folder:q}"


rule draw_modules:
    """Draw the candidates' scores, and each chosen module's heat map and profile."""
    input:
        matrix=WORK / "{dataset}/expression.npz",
        prepared=WORK / "{dataset}/prepare.json",
        modules=WORK / "{dataset}/modules.npz",
        tables=[CHOICE / "candidates.tsv", CHOICE / "clusters.tsv"],
        picked=WORK / "{dataset}/pick_levels.json",
        clock=clock_of("draw_modules"),
    output:
        files_of("draw_modules", CHOICE),
        status=WORK / "{dataset}/draw_modules.json",
    log:
        LOGS / "{dataset}/draw_modules.log",
    priority: 1
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory_for(demands.summary),
        runtime=runtime_for(demands.summary),
    params:
        dataset=setting(lambda wildcards: dataset_of(wildcards).name),
        folder=in_work("choice"),
        code=code_of("draw_modules.py"),
        supervisor=supervisor_of("draw_modules", demands.summary),
    shell:
        "{params.supervisor} --log={log:q} draw_modules.py"
        " --matrix={input.matrix:q} --modules={input.modules:q} --dataset={params.dataset:q} --folder={params.folder:q}"
