"""What every other part may import: settings, options, errors, verdicts and findings."""
