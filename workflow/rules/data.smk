localrules:
    download,
    download_platform,
    generate,
    check_datasets,


rule download:
    """Fetch an accession into the GEO cache, which studies share and no rule may delete."""
    input:
        clock=clock_of("download"),
    output:
        status=WORK / "{dataset}/download.json",
    log:
        LOGS / "{dataset}/download.log",
    priority: 1000
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory_for(demands.light),
        runtime=runtime_for(demands.light),
    params:
        accession=setting(lambda wildcards: dataset_of(wildcards).accession),
        geo=context(json.dumps(STUDY.config["geo"])),
        unreachable=context(LAYOUT.unreachable_file),
        code=code_of("download.py"),
        supervisor=supervisor_of("download", demands.download),
    shell:
        "{params.supervisor} --log={log:q} download.py"
        " --accession={params.accession:q} --geo={params.geo:q} --unreachable={params.unreachable:q}"


rule download_platform:
    """Fetch the table that has the gene symbols of a dataset's probes."""
    input:
        clock=clock_of("download_platform"),
    output:
        status=WORK / "{dataset}/download_platform.json",
    log:
        LOGS / "{dataset}/download_platform.log",
    priority: 1000
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory_for(demands.light),
        runtime=runtime_for(demands.light),
    params:
        accession=setting(lambda wildcards: dataset_of(wildcards).platform),
        geo=context(json.dumps(STUDY.config["geo"])),
        unreachable=context(LAYOUT.unreachable_file),
        code=code_of("download.py"),
        supervisor=supervisor_of("download_platform", demands.download),
    shell:
        "{params.supervisor} --log={log:q} download.py"
        " --accession={params.accession:q} --geo={params.geo:q} --unreachable={params.unreachable:q}"


rule generate:
    """Make up a dataset of well-separated clusters."""
    input:
        clock=clock_of("generate"),
    output:
        table=WORK / "{dataset}/generated.tsv",
        status=WORK / "{dataset}/generate.json",
    log:
        LOGS / "{dataset}/generate.log",
    priority: 1000
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory_for(demands.light),
        runtime=runtime_for(demands.light),
    params:
        seed=SEED,
        code=code_of("generate.py"),
        supervisor=supervisor_of("generate", demands.light),
    shell:
        "{params.supervisor} --log={log:q} generate.py --seed={params.seed} --table={output.table:q}"


rule prepare:
    """Read, check and transform a dataset."""
    input:
        own=own_files_if_there,
        fetched=download_if_needed,
        platform=platform_if_needed,
        clock=clock_of("prepare"),
    output:
        matrix=WORK / "{dataset}/expression.npz",
        status=WORK / "{dataset}/prepare.json",
    log:
        LOGS / "{dataset}/prepare.log",
    wildcard_constraints:
        dataset=one_of(sorted(set(DATASETS) - set(CELL_DATASETS))),
    priority: 1000
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory_for(demands.prepare),
        runtime=runtime_for(demands.prepare),
    params:
        source=context(source_of),
        symbols=context(lambda wildcards: symbols_of(wildcards) or ""),
        sha256=own_checksums,
        options=setting(lambda wildcards: dataset_of(wildcards).preparation),
        code=code_of("prepare.py"),
        supervisor=supervisor_of("prepare", demands.prepare),
    shell:
        "{params.supervisor} --log={log:q} prepare.py"
        " --source={params.source:q} --symbols={params.symbols:q} --options={params.options:q} --matrix={output.matrix:q}"


rule prepare_cells:
    """Read a dataset of single cells, and take its principal components or its own embedding."""
    input:
        own=own_files_if_there,
        fetched=download_if_needed,
        clock=clock_of("prepare_cells"),
    output:
        matrix=WORK / "{dataset}/expression.npz",
        known=WORK / "{dataset}/known.txt",
        status=WORK / "{dataset}/prepare.json",
    log:
        LOGS / "{dataset}/prepare.log",
    wildcard_constraints:
        dataset=one_of(CELL_DATASETS),
    priority: 1000
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory_for(demands.prepare_cells),
        runtime=runtime_for(demands.prepare_cells),
    params:
        source=context(source_of),
        sha256=own_checksums,
        options=setting(lambda wildcards: dataset_of(wildcards).cell_options),
        code=code_of("prepare_cells.py"),
        supervisor=supervisor_of("prepare_cells", demands.prepare_cells),
    shell:
        "{params.supervisor} --log={log:q} prepare_cells.py"
        " --source={params.source:q} --options={params.options:q} --matrix={output.matrix:q} --known={output.known:q}"


rule shuffle_rows:
    """Make the baseline's copy of a dataset, with each row shuffled."""
    input:
        matrix=WORK / "{dataset}/expression.npz",
        prepared=WORK / "{dataset}/prepare.json",
        clock=clock_of("shuffle_rows"),
    output:
        matrix=WORK / "{dataset}.shuffled/expression.npz",
        status=WORK / "{dataset}.shuffled/prepare.json",
    log:
        LOGS / "{dataset}.shuffled/prepare.log",
    wildcard_constraints:
        dataset=one_of(DATASETS),
    priority: 1000
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory_for(demands.light),
        runtime=runtime_for(demands.light),
    params:
        seed=SEED,
        code=code_of("shuffle_rows.py"),
        supervisor=supervisor_of("shuffle_rows", demands.light),
    shell:
        "{params.supervisor} --log={log:q} shuffle_rows.py"
        " --matrix={input.matrix:q} --prepared={input.prepared:q} --seed={params.seed} --shuffled={output.matrix:q}"


rule check_datasets:
    """Stop the study if no dataset is usable."""
    input:
        for_each("{dataset}/prepare.json"),
        clock=clock_of("check_datasets"),
    output:
        status=WORK / "check_datasets.status.json",
    log:
        LOGS / "check_datasets.log",
    priority: 1001
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory_for(demands.light),
        runtime=runtime_for(demands.light),
    params:
        results=context(RESULTS),
        datasets=setting(DATASET_NAMES),
        code=code_of("check_datasets.py"),
        supervisor=supervisor_of("check_datasets", demands.light, essential=True),
    shell:
        "{params.supervisor} --log={log:q} check_datasets.py"
        " --results={params.results:q} --datasets={params.datasets:q}"
