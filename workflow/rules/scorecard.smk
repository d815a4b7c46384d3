rule measure_scorecard:
    """Run one algorithm's trials and measure its clusters."""
    input:
        matrix=WORK / "{dataset}/expression.npz",
        prepared=WORK / "{dataset}/prepare.json",
        graph=if_graph_method("graph.npz"),
        built=if_graph_method("build_graph.json"),
        runs=WORK / "{dataset}/sweep/{algorithm}.npz",
        assessed=WORK / "{dataset}/assess/{algorithm}.json",
        clock=clock_of("measure_scorecard"),
    output:
        status=WORK / "{dataset}/measure_scorecard/{algorithm}.json",
    log:
        LOGS / "{dataset}/measure_scorecard/{algorithm}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory_for(demands.measure_scorecard),
        runtime=runtime_for(demands.measure_scorecard),
    params:
        plan=setting(lambda wildcards: asdict(algorithm_of(wildcards).plan)),
        options=setting(scorecard_options),
        plugin_folder=context(STUDY.plugin_folder),
        code=code_with_algorithm("measure_scorecard.py"),
        supervisor=supervisor_of("measure_scorecard", demands.measure_scorecard),
    shell:
        "{params.supervisor} --log={log:q} measure_scorecard.py"
        " --matrix={input.matrix:q} --graph={input.graph:q} --runs={input.runs:q} --assessed={input.assessed:q}"
        " --plan={params.plan:q} --options={params.options:q} --threads={threads}"
        " --plugin-folder={params.plugin_folder:q}"


rule write_scorecard:
    """Turn measurements into points, and plot them."""
    input:
        for_each("{dataset}/assess/{algorithm}.json"),
        for_each("{dataset}/measure_scorecard/{algorithm}.json"),
        rules.write_tables.output,
        clock=clock_of("write_scorecard"),
    output:
        LAYOUT.tables(SCORECARD_TABLES),
        LAYOUT.figures(SCORECARD_FIGURES),
        status=WORK / "write_scorecard.status.json",
    log:
        LOGS / "write_scorecard.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory_for(demands.summary),
        runtime=runtime_for(demands.summary),
    params:
        results=context(RESULTS),
        datasets=setting(DATASET_NAMES),
        complexity=setting(complexities),
        weights=setting(SCORECARD["weights"]),
        metrics=setting(SCORECARD["metrics"]),
        code=code_of("write_scorecard.py"),
        supervisor=supervisor_of("write_scorecard", demands.summary, essential=True),
    shell:
        "{params.supervisor} --log={log:q} write_scorecard.py"
        " --results={params.results:q} --datasets={params.datasets:q} --complexity={params.complexity:q}"
        " --weights={params.weights:q} --metrics={params.metrics:q}"
