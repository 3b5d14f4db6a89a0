"""Makes new calls from a call: smaller ones for `repro`, and empty or huge ones for `derive`."""
