"""Adapts a finished model to a small corpus, without the corpus that it was trained on."""
