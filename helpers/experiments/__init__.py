"""Xue's four experiments: which runs they need, running them, and their tables."""
