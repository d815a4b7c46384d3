"""What the workflow's rules rest on: the study that a config describes, its checks, and what a run tells the user."""
