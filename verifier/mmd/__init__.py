"""MMD-MP on any feature tensors."""
