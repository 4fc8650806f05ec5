"""Model-written news pages with exact gold, in the layouts of Portuguese- and Spanish-language portals."""

from training.portals.site import pages

__all__ = ["pages"]
