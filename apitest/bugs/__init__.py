"""What a person does with failures: groups them by cause, and gets a small script for one."""
