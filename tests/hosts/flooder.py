#!/usr/bin/python3
"""flooder.py KIND SOCKET: asks too much of an agent, in one of the ways below, until it is killed. It says when it begins."""

import resource
import selectors
import socket
import struct
import sys
import time
from collections.abc import Callable
from contextlib import suppress

PING = b"\x0a\x00"
LIST_JOBS = b"\x1a\x02\x10\x01"  # With forecasts.


def frame(body: bytes) -> bytes:
    return struct.pack("<I", len(body)) + body


def connect(path: str) -> socket.socket:
    line = socket.socket(socket.AF_UNIX)
    line.connect(path)
    return line


def hold(path: str, count: int, sent: bytes) -> None:
    lines = []
    for _ in range(count):
        lines.append(connect(path))
        with suppress(OSError):
            lines[-1].sendall(sent)
    print("flooding", flush=True)
    time.sleep(1e6)


def repeat(path: str, count: int, request: bytes) -> None:
    """Asks again on each connection as soon as it has the last reply."""
    selector = selectors.DefaultSelector()
    for _ in range(count):
        line = connect(path)
        line.sendall(frame(request))
        selector.register(line, selectors.EVENT_READ)
    print("flooding", flush=True)
    while True:
        for key, _ in selector.select():
            assert isinstance(key.fileobj, socket.socket)
            (length,) = struct.unpack("<I", key.fileobj.recv(4, socket.MSG_WAITALL))
            has_more = key.fileobj.recv(length, socket.MSG_WAITALL).startswith(b"\x08\x01")
            if not has_more:
                key.fileobj.sendall(frame(request))


KINDS: dict[str, Callable[[str], None]] = {
    "requests": lambda path: repeat(path, 500, PING),
    "listings": lambda path: repeat(path, 100, LIST_JOBS),
    "idle": lambda path: hold(path, resource.getrlimit(resource.RLIMIT_NOFILE)[0] - 10, b""),
    "half-sent": lambda path: hold(path, 100, frame(bytes(12_000_000))[:-1]),
    "unread": lambda path: hold(path, 2000, frame(LIST_JOBS)),
}

if __name__ == "__main__":
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 20_000), most))
    KINDS[sys.argv[1]](sys.argv[2])
