"""Seeded scripts that rebuild the weights in the package."""
