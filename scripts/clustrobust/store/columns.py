"""The study's tables and figures. Programs rely on the columns: add at the end, and never rename or remove."""

QUALIFIERS = "runs adjusted adjusted_datasets trivial"  # of a mean R, in every table that ranks algorithms
COLUMNS = {
    "datasets": "dataset items samples transform status reason organism source sha256 transform_reason scale "
    "min_samples usable too_sparse constant filtered non_positive gaps warnings",
    "graphs": "dataset threshold spectral_threshold vertices edges status reason notes",
    "thresholds": "dataset threshold vertices edges components largest lambda2 count_forward count_reverse count flag",
    "cliques": "dataset size count",
    "algorithms": "algorithm method label family setting values options implementation citation",
    "robustness": "dataset algorithm status runs pairs_total pairs_distinct robustness chance adjusted reason notes "
    "low high",
    "summary": f"algorithm datasets mean sd cv ci_low ci_high shuffled_share {QUALIFIERS}",
    "ranking": f"algorithm mean_rank datasets statistic p_value {QUALIFIERS}",
    "runs": "dataset algorithm run clusters largest unclustered pairs within_correlation silhouette silhouette_items "
    "level_share mean_agreement cautions",
    "agreement": "dataset algorithm run_a run_b jaccard",
    "recommendations": "dataset algorithm run basis stable_from stable_to within_correlation silhouette cores cautions",
    "cluster_sizes": "dataset algorithm run size_from size_to clusters",
    "item_spread": "dataset algorithm robustness_from robustness_to items",
    "core_profiles": "dataset algorithm core size position sample mean sd",
    "baseline": "dataset algorithm status robustness adjusted within_correlation silhouette reason",
    "replicates": "dataset algorithm seed status robustness reason",
    "replication": "algorithm reading label datasets mean published_mean difference cv published_cv departure "
    + QUALIFIERS,
    "published": "dataset organism series series_samples threshold vertices edges average complete mcquitty ward "
    "hierarchical_mean paraclique click som kmeans nnn qt wgcna",
    "comparison": "dataset quantity published ours difference flag low high readings_low readings_high verdict "
    "departure",
    "claims": "claim verdict datasets detail",
    "sensitivity": "dataset algorithm reading label status default robustness difference reason",
    "scorecard": "dataset algorithm metric value low high alpha beta w points run items trials in_total detail reason",
    "scorecard_totals": "dataset algorithm run total metrics rank robustness robustness_rank items "
    "runs adjusted trivial",
    "perturbation": "dataset algorithm run status items samples runs robustness settings_robustness reason",
    "choice": "dataset verdict algorithm run clusters score score_sd shuffled share status reason clustered "
    "borderline p method",
}
# Columns that hold words, so that "NA", "007" and "1e5" stay as written.
TEXT_COLUMNS = {
    *("dataset", "algorithm", "method", "label", "family", "setting", "values", "options", "implementation"),
    *("citation", "organism", "source", "sha256", "sample", "quantity", "reading", "status", "reason", "notes"),
    *("run", "run_a", "run_b", "stable_from", "stable_to", "basis", "cautions", "warnings", "flag", "detail"),
    *("transform", "transform_reason", "scale", "series", "claim", "verdict", "metric", "metrics", "in_total"),
    *("item", "symbol", "candidate", "level", "grade", "hubs", "set", "description", "trait", "test", "highest"),
    *("gene", "group", "kind", "clustered", "borderline", "departure", "merge_with"),
    *("target", "condition"),
}
# In the tables of `choose`, columns of whole numbers. Its other numbers are floats, even if all happen to be whole.
COUNT_COLUMNS = {
    *("cluster", "size", "sign", "row", "clusters", "largest", "closest", "parent", "stable_clusters", "fold", "items"),
    *("marker_of", "samples", "at_risk", "events", "censored"),
}
CELL_TRANSFORMS = ("pca", "embedding")  # in the table of datasets, these mark single cells
PAPER_TABLES = ("published", "comparison", "claims")
SCORECARD_TABLES = ("scorecard", "scorecard_totals", "perturbation")
OPTIONAL_TABLES = (*PAPER_TABLES, *SCORECARD_TABLES, "baseline", "replicates", "replication", "sensitivity")
STUDY_TABLES = tuple(name for name in COLUMNS if name not in (*OPTIONAL_TABLES, "choice"))
PAPER_FIGURES = ("figure1", "figure2", "figure3", "figure4", "figure5", "table1", "table2")
SCORECARD_FIGURES = ("scorecard", "perturbation")
OPTIONAL_FIGURES = (*SCORECARD_FIGURES, "sensitivity")
