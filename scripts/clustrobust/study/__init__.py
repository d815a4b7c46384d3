"""Planning a study and running its jobs."""
