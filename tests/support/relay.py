"""A TCP relay on loopback that can cut its connections at any step of the talk."""

import contextlib
import math
import select
import socket
import threading

from support.workspace import PATIENCE_SECONDS


class Relay:
    """A step is what a client sends after it has had an answer.

    Once the server has got step `last_step`, `act` is called, and that connection is cut before
    the answer comes. So is one on which the server has sent `most_bytes`. Leaving the `with` waits
    until the server has closed all its ends.
    """

    def __init__(self, port, last_step=None, act=lambda: None, most_bytes=math.inf):
        self.steps = 0
        self.connections = 0
        self._server_port, self._last_step, self._act = port, last_step, act
        self._most_bytes = most_bytes
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self._threads = [threading.Thread(target=self._accept)]
        self._lock = threading.Lock()

    @property
    def has_cut(self):
        return self.steps >= self._last_step

    def __enter__(self):
        self._threads[0].start()
        return self

    def __exit__(self, *_):
        self._listener.shutdown(socket.SHUT_RDWR)
        for thread in self._threads:
            thread.join()
        self._listener.close()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                self.connections += 1
                self._threads.append(threading.Thread(target=self._serve, args=[client]))
                self._threads[-1].start()

    def _serve(self, client):
        address = ("127.0.0.1", self._server_port)
        with socket.create_connection(address, PATIENCE_SECONDS) as server:
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            with client, contextlib.suppress(ConnectionError):
                self._relay(client, server)
            with contextlib.suppress(OSError):
                server.shutdown(socket.SHUT_WR)
                while server.recv(1 << 16):
                    pass

    def _relay(self, client, server):
        is_answered, answered_bytes = True, 0
        while answered_bytes < self._most_bytes:
            source = select.select([client, server], [], [])[0][0]
            if not (data := source.recv(1 << 16)):
                return
            (server if source is client else client).sendall(data)
            if source is client and is_answered and self._count_step() == self._last_step:
                return self._act()
            is_answered = source is server
            answered_bytes += len(data) if is_answered else 0

    def _count_step(self):
        with self._lock:
            self.steps += 1
            return self.steps
