"""From sources to a stored run, and then its state, its retests and the gates that it is held to."""
