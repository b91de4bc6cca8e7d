"""Scoring with the recipe as published."""
