"""The devices of this machine, and their memory."""
