"""The one comparison of two tensors, and the rules that it takes."""
