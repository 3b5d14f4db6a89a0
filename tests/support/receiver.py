"""A webhook's receiver on loopback."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SECRET = "s3cr3t"
# In place of a status: an answer that never ends.
TRICKLE = 0


class Receiver:
    """`calls` are the bodies that it took. `statuses` are its next answers, after which it answers 200."""

    def __init__(self):
        self.calls, self.statuses, self._closed = [], [], threading.Event()
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                status = receiver.statuses.pop(0) if receiver.statuses else 200
                receiver.calls += [body] * (status == 200)
                self.send_response(status or 200)
                self.end_headers()
                with suppress(OSError):
                    while status == TRICKLE and not receiver._closed.wait(0.02):
                        self.wfile.write(b" ")

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.env = {"APITEST_WEBHOOK_URL": f"http://127.0.0.1:{self._server.server_port}/{SECRET}", "no_proxy": "*"}
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def news(self):
        """Takes the calls so far, each as the APIs of its new, fixed and returned bugs."""
        calls, self.calls = self.calls, []
        kinds = ("new", "fixed", "returned")
        return [{kind: sorted(bug["apis"][0] for bug in call[kind]) for kind in kinds if call[kind]} for call in calls]

    def close(self):
        self._closed.set()
        self._server.shutdown()
        self._server.server_close()
