"""Gives one task to several workers, under one tag, so that their work can be compared."""

import os
from collections.abc import Sequence
from functools import partial
from typing import Any

from veery.agents.protocols.driver import starters
from veery.config.settings import Settings
from veery.model.errors import UnknownProgram, UsageError, VeeryError
from veery.operations import names
from veery.operations.spawn import Spawned, name_for, spawn
from veery.store import workers as store
from veery.system.checkout import here
from veery.workers import startup

MAX_COUNT = 20


def several(
    name: str | None, command: Sequence[str], agents: Sequence[str], count: int, **options: Any
) -> tuple[str, list[partial[Spawned]]]:
    """The tag, and a call of `spawn` for each worker. In git, each gets a worktree of its own."""
    agents, checkout = list(dict.fromkeys(agents)) or [""], here(options.get("cwd"))
    if not 1 <= count * len(agents) <= MAX_COUNT:
        raise UsageError(f"one task can go to at most {MAX_COUNT} workers")
    if options.get("land") or options.get("branch"):
        fix = "Compare them with `veery ls --tag`, and land the best."
        raise UsageError("--land and --branch are for a single worker", fix)
    if agents[1:] and (command or options.get("model")):
        raise UsageError("a command or --model is for a single agent program")
    known = starters(Settings.load())
    for agent in agents if agents[1:] else ():
        if agent not in known:
            raise UnknownProgram(agent, known)
        env = {**os.environ, **(options.get("env") or {})}
        startup.check_startable(known[agent].locate(env), checkout.worktree, env)
    endings = {
        f"-{agent}" * bool(agents[1:]) + f"-{number}" * (count > 1): agent
        for agent in agents
        for number in range(1, count + 1)
    }
    tag = name or names.free(name_for(options.get("prompt")), checkout, list(endings))
    if names.free(tag, checkout, list(endings), branches=False) != tag:
        cause = (
            f"a worker of this project has one of the names {', '.join(tag + e for e in endings)}"
        )
        raise VeeryError(cause, "Choose another name.", code="name_taken")
    store.check_name(tag + max(endings, key=len))
    options["tags"] = [tag, *options.get("tags", ())]
    options["worktree"] = options.get("worktree") or checkout.git_dir is not None
    return tag, [
        partial(spawn, tag + end, command, agent=agent, **options) for end, agent in endings.items()
    ]
