"""The process that imports the frameworks once, and forks an executor for each supervisor that connects.

A connection stands for one executor: the server answers with its pid and, later, how it ended. When the
connection closes, the executor's whole group is killed.
"""

import gc
import json
import os
import select
import signal
import socket
import struct
import sys
import traceback
from contextlib import suppress
from typing import NoReturn

from apitest.core import builds
from apitest.core.processes import die_with_parent, kill_group
from apitest.devices import vendors
from apitest.executor import boot
from apitest.executor.checker import preload
from apitest.executor.main import serve
from apitest.executor.protocol import Channel, Descriptors, Launch

_PEER = struct.Struct("iII")


def main(parent: str, listener: str, *frameworks: str) -> None:
    signal.signal(signal.SIGHUP, signal.SIG_DFL)
    die_with_parent(int(parent), signal.SIGHUP)
    build = builds.current()
    # Imports make objects that all live on: collecting meanwhile only costs time, and later would copy pages.
    gc.disable()
    # An executor meets the same fault again, and reports it where the user can see.
    with suppress(Exception):
        if frameworks:
            preload({name for name in frameworks if name != "paddle" or builds.paddle_can_fork()})
    gc.freeze()
    gc.enable()
    _Server(socket.socket(fileno=int(listener)), build).serve()


class _Server:
    def __init__(self, listener: socket.socket, build: str) -> None:
        self.listener = listener
        self.build = build
        self.children: dict[int, socket.socket] = {}
        self.greeting: list[socket.socket] = []
        self.abandoned: set[int] = set()
        self.wakeup, self.waker = socket.socketpair()
        self.waker.setblocking(False)
        signal.set_wakeup_fd(self.waker.fileno())
        signal.signal(signal.SIGCHLD, lambda *_: None)
        for signum in (signal.SIGHUP, signal.SIGTERM):
            signal.signal(signum, self.quit)

    def quit(self, *_: object) -> NoReturn:
        for pid in self.children:
            kill_group(pid)
        for pid in self.children:
            with suppress(ChildProcessError):
                os.waitpid(pid, 0)
        os._exit(0)

    def serve(self) -> NoReturn:
        while True:
            watched = {link: pid for pid, link in self.children.items() if pid not in self.abandoned}
            for link in select.select([self.listener, self.wakeup, *self.greeting, *watched], [], [])[0]:
                if link is self.listener:
                    self.accept()
                elif link is self.wakeup:
                    self.wakeup.recv(4096)
                elif link in watched:
                    kill_group(watched[link])
                    self.abandoned.add(watched[link])
                else:
                    self.greeting.remove(link)
                    self.start(link)
            self.reap()

    def accept(self) -> None:
        link = self.listener.accept()[0]
        _, user, _ = _PEER.unpack(link.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _PEER.size))
        if user == os.geteuid():
            self.greeting.append(link)
        else:
            link.close()

    def start(self, link: socket.socket) -> None:
        try:
            request, descriptors, *_ = socket.recv_fds(link, 1 << 17, len(Descriptors._fields))
        except ConnectionError:
            request = b""
        if not request:
            link.close()
            return
        server = os.getpid()
        pid = os.fork()
        if pid == 0:
            try:
                self.become_executor(server, link, Launch(**json.loads(request)), Descriptors(*descriptors))
            except BaseException:
                traceback.print_exc()
            os._exit(1)
        for descriptor in descriptors:
            os.close(descriptor)
        # Here as well as in the child, so that the group exists before anyone can aim at it.
        with suppress(OSError):
            os.setpgid(pid, pid)
        self.children[pid] = link
        with suppress(OSError):
            Channel(link).send("started", pid=pid)

    def become_executor(self, server: int, link: socket.socket, launch: Launch, files: Descriptors) -> None:
        os.setpgid(0, 0)
        die_with_parent(server)
        signal.set_wakeup_fd(-1)
        for signum in (signal.SIGCHLD, signal.SIGHUP, signal.SIGTERM):
            signal.signal(signum, signal.SIG_DFL)
        for inherited in (link, self.listener, self.wakeup, self.waker, *self.greeting, *self.children.values()):
            inherited.close()
        os.dup2(files.output, 1)
        os.dup2(files.output, 2)
        # The frameworks read most of their settings on import, so other settings need a new interpreter.
        changed = {name for name, value in launch.env.items() if os.environ.get(name) != value}
        os.environ.update(launch.env)
        if not launch.prefix and changed <= vendors.VARIABLES:
            serve(launch, files, self.build)
        for descriptor in files:
            os.set_inheritable(descriptor, True)
        arguments = (json.dumps(vars(launch)), json.dumps(files), self.build)
        command = [*launch.prefix, *boot.command(sys.executable, "main", *arguments)]
        os.execvp(command[0], command)

    def reap(self) -> None:
        while self.children and (ended := os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)):
            # While the leader is unreaped, its number cannot be another group's.
            kill_group(ended.si_pid)
            code = os.waitstatus_to_exitcode(os.waitpid(ended.si_pid, 0)[1])
            self.abandoned.discard(ended.si_pid)
            if link := self.children.pop(ended.si_pid, None):
                with suppress(OSError), link:
                    Channel(link).send("ended", code=code)
