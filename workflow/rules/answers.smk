# The end of the choose target, whatever was clustered.


rule write_choice:
    """Tabulate each dataset's verdict, and copy the files that it has to choice/<dataset>/."""
    input:
        statuses_of_choice,
        rules.check_datasets.output,
        clock=clock_of("write_choice"),
    output:
        table=report(LAYOUT.table("choice"), category="Tables"),
        provenance=LAYOUT.choice_provenance,
        status=LAYOUT.choice_status,
    log:
        LOGS / "write_choice.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory_for(demands.light),
        runtime=runtime_for(demands.light),
    params:
        results=context(RESULTS),
        steps=setting(lambda wildcards: {name: steps_of_choice(key(name)) for name in DATASET_NAMES}),
        clustered=setting(STUDY.items),
        idle=setting(STUDY.idle_options),
        config=context(json.dumps(STUDY.config, default=str)),
        sources=context(json.dumps(STUDY.sources)),
        code=code_of("write_choice.py"),
        supervisor=supervisor_of("write_choice", demands.light, essential=True),
    shell:
        "{params.supervisor} --log={log:q} write_choice.py"
        " --results={params.results:q} --steps={params.steps:q} --items={params.clustered:q} --idle={params.idle:q}"
        " --config={params.config:q} --sources={params.sources:q}"
