"""Words, sentences and meaning, in any script."""
