"""Worktrees, teams and MCP sessions, for the tests and the benchmark of sharing."""

import asyncio
import json


def worktree(box, name):
    path = box.cwd.parent / name
    box.git("worktree", "add", "-q", "-b", name, path)
    return path


def publish(box):
    """A bare remote for the sandbox's repository."""
    remote = box.root / "shop.git"
    script = 'git clone -q --bare . "$0" && git remote add origin "$0" && git fetch -q origin'
    box.run("sh", "-c", script, remote)
    return remote


def colleague(box, remote, name, *, watcher=False):
    """A home of its own with a clone. Returns the options with which to run a command there."""
    home = box.root / name
    state = home / ".local/state/veery"
    state.mkdir(parents=True)
    if not watcher:
        (state / "watcher.stopped").touch()
    box.git("clone", "-q", remote, home / "shop")
    return {"cwd": home / "shop", "env": {"HOME": str(home), "USER": name}}


def plant(box, remote, files, history=1):
    """Start the team's branch with these members' files, as another program might."""
    stream = ""
    for number in range(history):
        stream += "commit refs/heads/veery-team\ncommitter x <x@example.com> 1 +0000\ndata 0\n"
        for name, content in files.items() if number == 0 else ():
            text = content if isinstance(content, str) else json.dumps(content)
            stream += f"M 100644 inline members/{name}.json\ndata {len(text.encode())}\n{text}\n"
    box.git("fast-import", "--quiet", cwd=remote, input=stream)


def member(broadcast, at, **more):
    activity = {"skill": "build", "skill_args": "oauth", "broadcast": broadcast, "updated_at": at}
    change = {"id": "add-oauth", "remote_url": "x", "agent_status": "running", "activity": activity}
    return {"name": "whoever", "changes": [change | more]}


class Tools:
    def __init__(self, client):
        self.client = client

    async def __call__(self, tool, /, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert not result.is_error, result.content
        assert json.loads(result.content[0].text) == result.structured_content
        return result.structured_content

    async def refusal(self, tool, /, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert result.is_error, result.content
        return result.content[0].text


def use_mcp(box, visit, *options, cwd=None, **how):
    """Run the coroutine function `visit` on the `Tools` of a `veery mcp`, over stdio."""
    from mcp import Client, StdioServerParameters

    server = StdioServerParameters(
        command=str(box.bin / "veery"), args=["mcp", *options], env=box.env, cwd=cwd or box.cwd
    )

    async def session():
        async with Client(server, **how) as client:
            return await visit(Tools(client))

    return asyncio.run(session())
