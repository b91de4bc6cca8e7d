"""The forward passes of GPT-2 and RoBERTa, on their published weights and under their layers' names.

Importing transformers takes longer than all the rest of scoring a document. Tests hold these to its results.
"""
