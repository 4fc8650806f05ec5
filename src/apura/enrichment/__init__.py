"""The third decision: sentiment toward the entity, and tags."""
