"""A controller that does not wait for its beat: it makes one admission pass after another."""

import sys

from apitest import tasks

service = tasks.service()
print("racing", flush=True)
while True:
    service.admit(sys.argv[1], patience=0.01)
