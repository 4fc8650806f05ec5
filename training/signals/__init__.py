"""Train triage and the signal types: `python -m training.signals ../shared`."""
