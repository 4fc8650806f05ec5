"""Versioned prompt templates. Each folder lists its own in a `manifest.json`."""
