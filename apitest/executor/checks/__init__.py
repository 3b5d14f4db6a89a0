"""What is asked of a case. The module `x` here is the check `x`, with its function `check(sides, case)`."""
