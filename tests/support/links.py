"""A network link that can go wrong: a proxy on loopback, in front of one of the tests' own servers."""

import socket
import threading
import time
from contextlib import suppress
from urllib.parse import urlsplit

from tests.support.servers import at_port

UP, DOWN = "to the server", "to the client"


class Link:
    """`url` leads to the server through it. Bytes are held back or the connection is ended, as TCP would have it."""

    def __init__(self, server_url):
        self._port = urlsplit(server_url).port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = at_port(server_url, self._listener.getsockname()[1])
        self._sockets, self._forgotten = set(), set()
        self.heal()
        threading.Thread(target=self._accept, daemon=True).start()

    @property
    def ports(self):
        """By which the server knows the connections that come through here."""
        found = set()
        for each in self._sockets.copy():
            with suppress(OSError):
                found.add(each.getsockname()[1])
        return found

    def heal(self):
        self._refusing, self._silent, self._delay = False, (), 0

    def cut(self):
        self._refusing = True
        _end(*self._sockets.copy())

    def silence(self, *directions):
        """For new connections too."""
        self._silent = directions

    def slow(self, seconds):
        self._delay = seconds

    def forget(self):
        """The connections that are open now stay open, and never carry anything again. New ones work."""
        self._forgotten = self._sockets.copy()

    def close(self):
        self.cut()
        self.heal()
        _end(self._listener)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._serve, args=(self._listener.accept()[0],), daemon=True).start()

    def _serve(self, client):
        with client, suppress(OSError), socket.create_connection(("127.0.0.1", self._port)) as server:
            self._sockets.update((client, server))
            if not self._refusing:
                back = threading.Thread(target=self._carry, args=(server, client, DOWN), daemon=True)
                back.start()
                self._carry(client, server, UP)
                back.join()
            self._sockets.difference_update((client, server))

    def _carry(self, source, target, direction):
        with suppress(OSError):
            target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := source.recv(65536):
                time.sleep(self._delay)
                self._hold(direction)
                if source not in self._forgotten:
                    target.sendall(data)
        self._hold(direction)
        if source not in self._forgotten:
            _end(source, target)

    def _hold(self, direction):
        while direction in self._silent:
            time.sleep(0.05)


def _end(*sockets):
    for each in sockets:
        with suppress(OSError):
            each.shutdown(socket.SHUT_RDWR)
