"""A real `veery web` in a sandbox, and a plain client that speaks to it as the page does."""

import contextlib
import functools
import http.client
import itertools
import json
import os
import socket
import subprocess
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

from websockets.sync.client import connect

from tests.support.sandbox import until

_serial = itertools.count()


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
        self.cookie, self._run, self._trust = None, None, trust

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

    def items(self, condition=lambda items: "fleet" in items):
        """The stream's items, once they meet the condition."""
        items = {}
        with self.stream() as stream:

            def arrived():
                message = json.loads(stream.recv(30))
                self._run = message.get("about", {}).get("run", self._run)
                items.update(message["items"])
                return condition({key: item for key, item in items.items() if item})

            until(arrived, "such items", explain=lambda: items)
        return items

    def agent(self, name):
        """Its id, once it is listed."""

        def ids(items):
            return [key for key, item in items.items() if item and item.get("name") == name]

        return ids(self.items(ids))[0].removeprefix("agent:")

    def dialog(self, id):
        return self.items(lambda items: "shown" in items.get(f"card:{id}", {}))[f"card:{id}"]

    def view(self, name, **parameters):
        answer = self.request("GET", f"/api/view/{name}?{urlencode(parameters)}")
        assert answer.status == 200, answer
        return json.loads(answer.text)

    def new_key(self):
        if self._run is None:
            self.items()
        return f"{self._run}.{next(_serial)}"

    def do(self, action, /, key=None, **fields):
        key = key or self.new_key()

        def outcome():
            body = json.dumps(fields)
            answer = self.request("POST", f"/api/do/{action}", body, Idempotency_Key=key)
            assert answer.status == 200, answer
            return "pending" not in (found := json.loads(answer.text)) and found

        return until(outcome, f"the end of {action}", 120)

    def agree(self, action, /, **fields):
        """Say yes to each question. Returns the questions' texts, and the outcome."""
        asked = []
        while "ask" in (
            outcome := self.do(action, **fields, agreed=[each["token"] for each in asked])
        ):
            asked.append(outcome["ask"])
        return [each["text"] for each in asked], outcome
