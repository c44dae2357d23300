"""Just enough of proto/ to say to a daemon what Berth's own programs would not."""

import os
import socket
import ssl
from pathlib import Path

from lab import PATIENCE, USERS, Host

CONTROLLER_PORT = 6817
AGENT_PORT = 6818


def varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def field(number: int, value: int | bytes) -> bytes:
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


def script_usage(job: str, node: str) -> bytes:
    """An Attach."""
    return field(1, field(1, int(job)) + field(2, 0)) + field(2, node.encode()) + field(5, 1)


def knock(user: str, attach: bytes) -> bytes:
    """An Opening."""
    return field(3, field(1, USERS[user]) + field(2, attach))


SERVE = field(2, 1)


def exchange(connection: socket.socket, message: bytes) -> str:
    """The answer's bytes as text, in which the hint of a refusal can be found."""
    connection.settimeout(PATIENCE)
    connection.sendall(len(message).to_bytes(4, "little") + message)
    with connection.makefile("rb") as reader:
        header = reader.read(4)
        assert header, "the peer hung up"
        return reader.read(int.from_bytes(header, "little")).decode("latin-1")


def attach_as(user: str, host: Host, attach: bytes) -> str:
    """As a command would. Returns the first Segment."""
    with socket.socket(socket.AF_UNIX) as connection:
        os.seteuid(USERS[user])
        try:
            connection.connect(str(host.own_files / "client.sock"))
        finally:
            os.seteuid(0)
        return exchange(connection, field(17, attach))


def is_refusal(segment: str) -> bool:
    return segment.encode("latin-1").startswith(field(4, b"")[:1])


def call(host: Host, port: int, opening: bytes, credentials: Path | None = None,
         version: ssl.TLSVersion = ssl.TLSVersion.TLSv1_3) -> str:
    """As another host would. Returns the Admission, which is empty for one that is let in."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    context.maximum_version = version
    if credentials:
        context.load_cert_chain(credentials)
    try:
        with context.wrap_socket(socket.create_connection((host.address, port), PATIENCE)) as connection:
            return exchange(connection, opening)
    except (ssl.SSLError, ConnectionError) as error:
        return f"no connection: {error}"
