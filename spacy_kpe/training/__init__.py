"""The optimizer, the training loop, checkpoints and data-parallel runs."""
