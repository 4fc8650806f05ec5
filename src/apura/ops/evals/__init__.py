"""Evidence about a model before it goes live: certification by Promptfoo, and comparisons with parity."""
