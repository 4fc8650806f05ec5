"""Sentiment toward the entity, and tags."""
