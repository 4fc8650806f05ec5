"""A corpus in, and out come signals and learnings with their evidence, under hard budgets."""
