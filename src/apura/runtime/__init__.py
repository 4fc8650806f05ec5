"""The state machine that takes one article to its results."""
