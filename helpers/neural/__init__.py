"""Models that read headlines: text, batches, layers, encoders and augmentation."""
