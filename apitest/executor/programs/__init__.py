"""Programs of several steps. Each step is judged as a single call, on the inputs that the subject itself gave it."""
