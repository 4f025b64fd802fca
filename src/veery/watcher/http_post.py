"""A script that makes one POST: the request comes on stdin, and its outcome goes to stdout.

In a process of its own, a deadline also ends a stalled look-up or a server that trickles, and TLS
takes none of the watcher's memory. It imports nothing of veery's, so an upgrade cannot affect it.
"""

import json
import signal
import ssl
import sys
import urllib.request
from urllib.error import URLError


def _post(url: str, headers: dict[str, str], body: str) -> dict[str, object]:
    opener = urllib.request.OpenerDirector()  # without the handler that follows redirects
    opener.add_handler(urllib.request.ProxyHandler())
    opener.add_handler(urllib.request.HTTPHandler())
    opener.add_handler(urllib.request.HTTPSHandler())
    opener.add_handler(urllib.request.UnknownHandler())
    with opener.open(urllib.request.Request(url, body.encode(), headers)) as response:
        return {"status": response.status, "retry_after": response.headers.get("Retry-After", "")}


def _cause(error: object) -> str:
    """Never the error's own message, which can quote the address."""
    if isinstance(error, URLError):
        return _cause(error.reason) if isinstance(error.reason, OSError) else "unusable proxy"
    if isinstance(error, ssl.SSLError):
        return f"TLS error {error.reason}"
    return (isinstance(error, OSError) and error.strerror) or f"no answer ({type(error).__name__})"


def main() -> None:
    signal.alarm(int(sys.argv[1]))  # for when the watcher has ended meanwhile
    try:
        outcome = _post(**json.load(sys.stdin))
    except Exception as error:
        outcome = {"cause": _cause(error)}
    print(json.dumps(outcome))


if __name__ == "__main__":
    main()
