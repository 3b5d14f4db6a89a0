"""Cases with huge tensors. Only the subject gets those whole: they are drawn, and judged, a piece at a time."""
