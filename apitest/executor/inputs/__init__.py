"""The values of a case's tensors, which follow from its seed."""
