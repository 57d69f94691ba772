"""The encoder, the n-gram CNN, the heads and the losses."""
