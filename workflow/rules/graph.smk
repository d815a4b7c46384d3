rule count_edges:
    """Count the edges at each threshold, before any is stored."""
    input:
        matrix=WORK / "{dataset}/expression.npz",
        prepared=WORK / "{dataset}/prepare.json",
        clock=clock_of("count_edges"),
    output:
        status=WORK / "{dataset}/count_edges.json",
    log:
        LOGS / "{dataset}/count_edges.log",
    priority: 900
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory_for(demands.count_edges),
        runtime=runtime_for(demands.count_edges),
    params:
        thresholds=setting(counted_thresholds),
        signed=setting(GRAPH["signed"]),
        code=code_of("count_edges.py"),
        supervisor=supervisor_of("count_edges", demands.count_edges),
    shell:
        "{params.supervisor} --log={log:q} count_edges.py"
        " --matrix={input.matrix:q} --thresholds={params.thresholds:q} --signed={params.signed} --threads={threads}"


rule scan_threshold:
    """Pick a correlation threshold by the spectral method."""
    input:
        matrix=WORK / "{dataset}/expression.npz",
        prepared=WORK / "{dataset}/prepare.json",
        counted=WORK / "{dataset}/count_edges.json",
        clock=clock_of("scan_threshold"),
    output:
        status=WORK / "{dataset}/scan_threshold.json",
    log:
        LOGS / "{dataset}/scan_threshold.log",
    priority: 900
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory_for(demands.scan_threshold),
        runtime=runtime_for(demands.scan_threshold),
    params:
        thresholds=setting(STUDY.scanned_thresholds),
        options=setting({option: GRAPH[option] for option in ("signed", "window", "min_part", "centre")}),
        code=code_of("scan_threshold.py"),
        supervisor=supervisor_of("scan_threshold", demands.scan_threshold),
    shell:
        "{params.supervisor} --log={log:q} scan_threshold.py"
        " --matrix={input.matrix:q} --thresholds={params.thresholds:q} --options={params.options:q} --threads={threads}"


rule build_graph:
    """Store the graph at the sheet's threshold, or else the spectral one."""
    input:
        matrix=WORK / "{dataset}/expression.npz",
        prepared=WORK / "{dataset}/prepare.json",
        counted=WORK / "{dataset}/count_edges.json",
        scanned=scan_if_needed,
        clock=clock_of("build_graph"),
    output:
        graph=WORK / "{dataset}/graph.npz",
        status=WORK / "{dataset}/build_graph.json",
    log:
        LOGS / "{dataset}/build_graph.log",
    priority: 900
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory_for(demands.build_graph),
        runtime=runtime_for(demands.build_graph),
    params:
        threshold=setting(lambda wildcards: dataset_of(wildcards).threshold),
        signed=setting(GRAPH["signed"]),
        code=code_of("build_graph.py"),
        supervisor=supervisor_of("build_graph", demands.build_graph),
    shell:
        "{params.supervisor} --log={log:q} build_graph.py"
        " --matrix={input.matrix:q} --threshold={params.threshold} --scanned={input.scanned:q}"
        " --signed={params.signed} --threads={threads} --graph={output.graph:q}"
