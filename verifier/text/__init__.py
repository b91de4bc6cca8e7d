"""What can be told from a text without a network: disguises, Markdown, sentences and language."""
