"""From two tables of your own to lists with headlines and reasons. See docs/own-data.md."""

from helpers.own.fitting import fit
from helpers.own.recommender import Recommender, load
from helpers.own.tables import DataWarning, Tables, read

__all__ = ["DataWarning", "Recommender", "Tables", "fit", "load", "read"]
