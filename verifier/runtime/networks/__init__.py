"""The forward passes of GPT-2 and RoBERTa, on their published weights and under their layers' names.

Importing transformers would add half to the time for one document. Tests hold these to its results.
"""
