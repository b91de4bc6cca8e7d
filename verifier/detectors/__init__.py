"""The interface of a detector, and a package for each recipe."""
