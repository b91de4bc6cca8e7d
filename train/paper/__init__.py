"""Training the recipe as published."""
