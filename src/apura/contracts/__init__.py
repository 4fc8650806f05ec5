"""Frozen values, error codes and configuration: the words that every layer shares."""
