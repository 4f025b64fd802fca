"""A real `veery web` in a sandbox, and a plain client that speaks to it as the page does."""

import contextlib
import functools
import http.client
import json
import os
import socket
import subprocess
from typing import NamedTuple
from urllib.parse import urlsplit

from websockets.sync.client import connect

from tests.support.sandbox import until


class Answer(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    text: str


class Server:
    def __init__(self, box, *options, port=0, command=("web",), trust=None):
        """`trust` is an SSL context, for one that has a certificate."""
        words = ["veery", *command, "--json", f"--port={port}", *options]
        self.process = box.start(*words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        line = self.process.stdout.readline()
        assert line, self.process.stderr.read()
        self.link = json.loads(line)["url"]
        parts = urlsplit(self.link)
        self.secret, self.port = parts.fragment, port or parts.port
        self.origin = f"{'https' if trust else 'http'}://127.0.0.1:{self.port}"
        self.cookie, self._trust = None, trust

    @staticmethod
    def free_port():
        """One below those that the system hands out, so that no other test takes it meanwhile."""
        for port in range(20_000 + os.getpid() % 1000 * 10, 32_000):
            with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", port)):
                return port
        raise AssertionError("no port is free")

    def request(self, method, path, body=None, **headers):
        """From the page's origin and with its cookie, unless a header is given as None."""
        headers = {"Origin": self.origin, "Cookie": self.cookie} | headers
        sent = {name.replace("_", "-"): value for name, value in headers.items() if value}
        secure = functools.partial(http.client.HTTPSConnection, context=self._trust)
        kind = secure if self._trust else http.client.HTTPConnection
        connection = kind("127.0.0.1", self.port, timeout=60)
        try:
            connection.request(method, path, body, sent)
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read().decode("latin-1"))
        finally:
            connection.close()

    def log_in(self):
        answer = self.request("POST", "/login", self.secret)
        assert answer.status == 204, answer
        self.cookie = answer.headers["set-cookie"].partition(";")[0]
        return self

    def stream(self):
        url, cookie = f"ws://127.0.0.1:{self.port}/api/stream", {"Cookie": self.cookie}
        return connect(url, origin=self.origin, additional_headers=cookie, proxy=None)

    def items(self, condition):
        """The stream's items, once they meet the condition."""
        items = {}
        with self.stream() as stream:

            def arrived():
                items.update(json.loads(stream.recv(30))["items"])
                return condition({key: item for key, item in items.items() if item})

            until(arrived, "such items", explain=lambda: items)
        return items

    def view(self, name):
        answer = self.request("GET", f"/api/view/{name}")
        assert answer.status == 200, answer
        return json.loads(answer.text)
