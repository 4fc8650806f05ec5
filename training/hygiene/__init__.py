"""Trains the models that choose an article's blocks, give a page its verdict and rate their own error."""
