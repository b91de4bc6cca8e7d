"""PAN's cases, answers and metrics."""
