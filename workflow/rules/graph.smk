rule count_edges:
    """Count the edges at each threshold, before any is stored."""
    input:
        matrix=WORK / "{dataset}/expression.npz",
        prepared=required(WORK / "{dataset}/prepare.json"),
    output:
        status=WORK / "{dataset}/count_edges.json",
    priority: 900
    params:
        thresholds=counted_thresholds,
        signed=GRAPH["signed"],
    shell:
        supervised("count_edges.py", estimates.count_edges)


rule scan_threshold:
    """Pick a correlation threshold by the spectral method."""
    input:
        matrix=WORK / "{dataset}/expression.npz",
        prepared=required(WORK / "{dataset}/prepare.json"),
        counted=required(WORK / "{dataset}/count_edges.json"),
    output:
        status=WORK / "{dataset}/scan_threshold.json",
    priority: 900
    params:
        thresholds=STUDY.scanned_thresholds,
        options={option: GRAPH[option] for option in ("signed", "window", "min_part", "centre")},
    shell:
        supervised("scan_threshold.py", estimates.scan_threshold)


rule build_graph:
    """Store the graph at the sheet's threshold, or else the spectral one."""
    input:
        matrix=WORK / "{dataset}/expression.npz",
        prepared=required(WORK / "{dataset}/prepare.json"),
        counted=required(WORK / "{dataset}/count_edges.json"),
        scanned=required(scan_if_needed),
    output:
        graph=WORK / "{dataset}/graph.npz",
        status=WORK / "{dataset}/build_graph.json",
    priority: 900
    params:
        threshold=lambda wildcards: dataset_of(wildcards).threshold,
        signed=GRAPH["signed"],
    shell:
        supervised("build_graph.py", estimates.build_graph)
