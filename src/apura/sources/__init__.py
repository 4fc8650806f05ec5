"""Files, feeds, archives and addresses, turned into articles."""
