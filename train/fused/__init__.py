"""Fits the default recipe."""
