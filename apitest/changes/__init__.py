"""From the files that a change to Paddle touches to the APIs that reach them."""
