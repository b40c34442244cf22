"""A simulated newsroom that writes both kinds of log, in the real formats, at any scale."""

from helpers.data.simulator.logs import Scale, simulate

__all__ = ["Scale", "simulate"]
