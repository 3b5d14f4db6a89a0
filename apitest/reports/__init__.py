"""What users read of a run."""
