rule measure_scorecard:
    """Run one algorithm's trials and measure its clusters."""
    input:
        matrix=WORK / "{dataset}/expression.npz",
        graph=if_graph_method("graph.npz"),
        runs=WORK / "{dataset}/sweep/{algorithm}.npz",
        prepared=required(WORK / "{dataset}/prepare.json"),
        built=required(if_graph_method("build_graph.json")),
        assessed=required(WORK / "{dataset}/assess/{algorithm}.json"),
    output:
        status=WORK / "{dataset}/measure_scorecard/{algorithm}.json",
    params:
        plan=lambda wildcards: asdict(algorithm_of(wildcards).plan),
        options=scorecard_options,
    shell:
        supervised("measure_scorecard.py", estimates.measure_scorecard, algorithm=algorithm_of)


rule write_scorecard:
    """Turn measurements into points, and plot them."""
    input:
        assessed=gathered(for_each("{dataset}/assess/{algorithm}.json")),
        measured=gathered(for_each("{dataset}/measure_scorecard/{algorithm}.json")),
        tabulated=required(rules.write_tables.output.status),
    output:
        LAYOUT.tables(SCORECARD_TABLES),
        LAYOUT.figures(SCORECARD_FIGURES),
        status=WORK / "write_scorecard.status.json",
    params:
        datasets=DATASET_NAMES,
        complexity=complexities,
        weights=SCORECARD["weights"],
        metrics=SCORECARD["metrics"],
    shell:
        supervised("write_scorecard.py", estimates.summary, essential=True)
