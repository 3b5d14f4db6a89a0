"""A loopback file server that misbehaves on request."""

import hashlib
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


class FlakyServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.files = {}
        self.requests = []
        self.sent = 0
        self.ranges = True
        self.delay = 0.0
        # Every reply is cut after this many bytes, `drops` times.
        self.drop_after = None
        self.drops = 10**9
        self.signature = None
        self.statuses = []
        self.silent = False
        self.closed = threading.Event()

    def url(self, name):
        return f"http://127.0.0.1:{self.server_port}/{name}"

    def add(self, name, data):
        self.files[name] = data
        return self.url(name)

    def handle_error(self, request, client_address):
        """Clients hang up on purpose."""

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closed.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        server, url = self.server, urlsplit(self.path)
        server.requests.append((url.path[1:], self.headers["Range"]))
        if server.silent:
            return server.closed.wait()
        if server.statuses:
            return self.send_error(server.statuses.pop(0))
        if server.signature and url.query != server.signature:
            return self.send_error(403)
        if (data := server.files.get(url.path[1:])) is None:
            return self.send_error(404)
        time.sleep(server.delay)
        start = int(self.headers["Range"][6:-1]) if self.headers["Range"] and server.ranges else 0
        self.send_response(206 if start else 200)
        self.send_header("ETag", f'"{hashlib.sha256(data[:4096]).hexdigest()}"')
        self.send_header("Content-Length", len(data) - start)
        if start:
            self.send_header("Content-Range", f"bytes {start}-{len(data) - 1}/{len(data)}")
        self.end_headers()
        body = data[start:]
        if server.drop_after is not None and server.drops:
            server.drops -= 1
            body = body[: server.drop_after]
        server.sent += len(body)
        self.wfile.write(body)
