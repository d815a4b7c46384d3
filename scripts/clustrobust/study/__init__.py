"""What the workflow's rules rest on: the study that a config describes, each job's needs, and its supervision."""
