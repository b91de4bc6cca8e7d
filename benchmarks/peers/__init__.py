"""The detectors that verifier is measured against. Each turns texts into named columns of raw scores."""
