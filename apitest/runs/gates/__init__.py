"""What a run is held to: a baseline, known failures, and a share of cases that must have been checked."""
