"""The default recipe: a perplexity signal and a kernel signal, fused."""
