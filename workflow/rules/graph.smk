rule count_edges:
    """Count the edges at each threshold, before any is stored."""
    input:
        COUNT.inputs,
    output:
        status=WORK / "{dataset}/count_edges.json",
    log:
        LOGS / "{dataset}/count_edges.log",
    priority: 900
    conda:
        ENVIRONMENT
    threads: COUNT.threads
    resources:
        mem_mb=COUNT.mem_mb,
        runtime=COUNT.runtime,
    params:
        fingerprint=COUNT.fingerprint,
        command=COUNT.command,
    shell:
        "{params.command} {log:q}"


rule scan_threshold:
    """Pick a correlation threshold by the spectral method."""
    input:
        SCAN.inputs,
    output:
        status=WORK / "{dataset}/scan_threshold.json",
    log:
        LOGS / "{dataset}/scan_threshold.log",
    priority: 900
    conda:
        ENVIRONMENT
    threads: SCAN.threads
    resources:
        mem_mb=SCAN.mem_mb,
        runtime=SCAN.runtime,
    params:
        fingerprint=SCAN.fingerprint,
        command=SCAN.command,
    shell:
        "{params.command} {log:q}"


rule build_graph:
    """Store the graph at the sheet's threshold, or else the spectral one."""
    input:
        GRAPH.inputs,
    output:
        status=WORK / "{dataset}/build_graph.json",
    log:
        LOGS / "{dataset}/build_graph.log",
    priority: 900
    conda:
        ENVIRONMENT
    threads: GRAPH.threads
    resources:
        mem_mb=GRAPH.mem_mb,
        runtime=GRAPH.runtime,
    params:
        fingerprint=GRAPH.fingerprint,
        command=GRAPH.command,
    shell:
        "{params.command} {log:q}"
