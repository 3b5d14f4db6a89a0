"""The long-running processes: workers, the controller, Flower, and `up`, which starts them all."""
