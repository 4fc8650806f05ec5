"""Rebuild hygiene's weights: `python -m training.hygiene ../shared`."""

import argparse
from pathlib import Path

from training.hygiene.folds import Folds
from training.hygiene.train import train

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("shared", type=Path, help="the folder that holds data/")
train(parser.parse_args().shared, Folds())
