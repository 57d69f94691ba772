"""The method comparison, the ablations and the label studies."""
