"""What a browser or a script says to the portal, by hand, from outside every host."""

import base64
import http.client
import json
import os
import socket
import ssl
import struct
from dataclasses import dataclass
from typing import Any

from lab import ADDRESSES, PATIENCE, expect

CERTIFICATE = "/run/portal.pem"
PORTAL, APPS = "portal.test", "apps.test"


@dataclass
class Response:
    status: int
    headers: http.client.HTTPMessage
    text: str

    @property
    def json(self) -> Any:
        return json.loads(self.text)


class Browser:
    """By TLS to the login host, or through the proxy's socket. It keeps the portal's cookie and its CSRF secret."""

    def __init__(self, proxy: str = "") -> None:
        self.proxy = proxy
        self.headers: dict[str, str] = {}

    def connect(self) -> socket.socket:
        if not self.proxy:
            plain = socket.create_connection((ADDRESSES["login"], 443), PATIENCE)
            return ssl.create_default_context(cafile=CERTIFICATE).wrap_socket(plain, server_hostname=PORTAL)
        connection = socket.socket(socket.AF_UNIX)
        connection.connect(self.proxy)
        return connection

    def send(self, method: str, target: str, body: str = "", **headers: str) -> Response:
        """An underscore in a header's name stands for a dash."""
        connection = http.client.HTTPConnection(PORTAL)
        connection.sock = self.connect()
        given = {name.replace("_", "-"): value for name, value in headers.items()}
        connection.request(method, target, body.encode(), self.headers | given)
        response = connection.getresponse()
        return Response(response.status, response.headers, response.read().decode())

    def api(self, method: str, route: str, body: object = None, **headers: str) -> Response:
        return self.send(method, "/api/v1" + route, "" if body is None else json.dumps(body), **headers)

    def ask(self, method: str, route: str, body: object = None) -> Any:
        response = self.api(method, route, body)
        assert response.status == 200, f"{method} {route}: {response.status} {response.text}"
        return response.json

    def sign_in(self, form: dict[str, str], **headers: str) -> Response:
        response = self.api("POST", "/session", form, **headers)
        if response.status == 200:
            self.headers = {"Cookie": response.headers["Set-Cookie"].partition(";")[0], "X-Berth-Csrf": response.json["csrf"]}
        return response

    def upgrade(self, route: str, origin: str = f"https://{PORTAL}") -> tuple[int, socket.socket]:
        connection = self.connect()
        connection.sendall(f"GET /api/v1{route} HTTP/1.1\r\nHost: {PORTAL}\r\nOrigin: {origin}\r\nUpgrade: websocket\r\n"
                           f"Connection: Upgrade\r\nSec-WebSocket-Key: {base64.b64encode(os.urandom(16)).decode()}\r\n"
                           f"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Protocol: binary, csrf.{self.headers['X-Berth-Csrf']}\r\n"
                           f"Cookie: {self.headers['Cookie']}\r\n\r\n".encode())
        head = b""
        while not head.endswith(b"\r\n\r\n"):
            head += connection.recv(1) or b"\r\n\r\n"
        return int(head.split()[1]), connection

    def terminal(self, job: str) -> "WebTerminal":
        status, connection = self.upgrade(f"/jobs/{job}/terminal")
        expect(status, 101)
        return WebTerminal(connection)


class WebTerminal:
    def __init__(self, connection: socket.socket) -> None:
        self.connection = connection
        self.send(b"w30 100")

    def send(self, frame: bytes) -> None:
        """As one short message, whose mask is zero."""
        message = struct.pack("<I", len(frame)) + frame
        self.connection.sendall(bytes([0x82, 0x80 | len(message), 0, 0, 0, 0]) + message)

    def read_through(self, part: bytes) -> bool:
        """Returns False if the connection ends first."""
        seen = b""
        while part not in seen:
            try:
                more = self.connection.recv(4096)
            except (ConnectionError, ssl.SSLEOFError):
                return False
            if not more:
                return False
            seen += more
        return True
