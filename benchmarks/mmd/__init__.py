"""The MMD-MP paper's experiments, repeated."""
