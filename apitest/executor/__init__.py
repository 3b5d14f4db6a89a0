"""The process that runs cases. Only this package imports the frameworks, and it needs nothing else installed."""
