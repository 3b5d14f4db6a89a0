"""Makes calls: new ones for `fuzz`, smaller ones for `repro`, and empty or huge ones for `derive`."""
