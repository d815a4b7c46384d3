"""The scorecard: eight further metrics of an algorithm, and its robustness when the data change."""
