"""Train the tagger of personal data and organisations: `python -m training.pii ../shared`."""
