"""The steps after T0. Each finds its own pending work in the tables, so a run can stop anywhere."""
