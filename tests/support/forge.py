"""As much of GitHub's API as `gh` needs for a pull request. It is gh's proxy, on loopback."""

import json
import re
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.sandbox import require

URL = "http://github.localhost/dev/shop"


class Forge:
    """Gives the repository an `origin`, whose pushes go to the bare repository `remote`."""

    def __init__(self, box):
        require(shutil.which("gh"), "gh is not installed")
        self.pulls, self.checks = [], []
        self.remote = box.home / "forge.git"
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Connection)
        self._http.forge = self
        box.git("clone", "-q", "--bare", "--single-branch", ".", self.remote)
        box.git("remote", "add", "origin", f"{URL}.git")
        box.git("config", f"url.{self.remote}.pushInsteadOf", f"{URL}.git")
        box.env |= {
            "GH_HOST": "github.localhost",
            "GH_TOKEN": "not-a-real-token-only-for-tests",
            "HTTP_PROXY": f"http://127.0.0.1:{self._http.server_port}",
        }

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *failure):
        self._http.shutdown()
        self._http.server_close()

    def _pull(self, pull):
        contexts = {"nodes": self.checks, "pageInfo": {"hasNextPage": False}}
        commits = {"nodes": [{"commit": {"statusCheckRollup": {"contexts": contexts}}}]}
        return pull | {"statusCheckRollup": commits}

    def answer(self, query, variables):
        name = re.search(r"(?:query|mutation) (\w+)", query)[1]
        repository = {"id": "R", "name": "shop", "owner": {"login": "dev"}}
        repository |= {"viewerPermission": "WRITE", "defaultBranchRef": {"name": "main"}}
        if name == "PullRequestCreate":
            number = len(self.pulls) + 1
            made = {"id": f"P{number}", "number": number, "url": f"{URL}/pull/{number}"}
            self.pulls.append(variables["input"] | made | {"state": "OPEN"})
            return {"createPullRequest": {"pullRequest": made}}
        if name == "PullRequestByNumber":
            pull = self.pulls[variables["pr_number"] - 1]
            return {"repository": {"pullRequest": self._pull(pull)}}
        if name == "PullRequestForBranch":
            pulls = [p for p in self.pulls if p["headRefName"] == variables["headRefName"]]
            return {"repository": {"pullRequests": {"nodes": list(map(self._pull, pulls))}}}
        if name == "RepositoryNetwork":
            return {"viewer": {"login": "dev"}, "repo_000": repository}
        assert name == "RepositoryInfo", query
        return {"repository": repository}


class _Connection(BaseHTTPRequestHandler):
    def do_POST(self):
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        data = self.server.forge.answer(asked["query"], asked.get("variables"))
        body = json.dumps({"data": data}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
