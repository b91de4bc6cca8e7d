"""Turns a score into `human`, `machine` or `undecided`, at stated error rates."""
