"""From corpora to labelled crops."""
