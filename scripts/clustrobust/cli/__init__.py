"""The `clustrobust` command."""
