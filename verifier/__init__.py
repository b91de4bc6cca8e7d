"""Detects machine-written text."""
