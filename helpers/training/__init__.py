"""The one training loop, its regularizers, and saved models."""
