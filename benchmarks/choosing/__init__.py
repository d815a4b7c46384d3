"""Whether `choose` finds known biology, and what it costs."""
