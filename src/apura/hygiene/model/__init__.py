"""The learned part of hygiene: features, and the trees that read them."""
