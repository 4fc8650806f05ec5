"""Rebuild the gate's weights: `python -m training.gate ../shared`."""
