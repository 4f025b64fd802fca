"""Guesses the transcript of a process that has neither a presence file nor hooks."""

from contextlib import suppress

from veery.agents.claude import process, transcript
from veery.model import loose
from veery.model.process import Process
from veery.model.times import parse_iso
from veery.system.processes import Processes

_RESUMING = ("-c", "--continue", "-r", "--resume")


def likely_transcript(
    agent: Process, processes: Processes, config_dirs: list[str], taken: set[str]
) -> str:
    words = process.arguments(agent, processes) or []
    cwd = processes.system.cwd(agent.pid)
    named = process.option(words, "--session-id", "--resume", "-r")
    teammate = process.option(words, "--agent-name")
    for config_dir in config_dirs:
        with suppress(OSError):
            if path := transcript.locate(config_dir, cwd, named, search=False):
                return path
            for folder in transcript.project_folders(config_dir, cwd):
                for written_at, path in transcript.newest_first(folder):
                    if written_at < agent.started_at:
                        break
                    first = {} if path in taken else transcript.first_entry(path)
                    new = (parse_iso(first.get("timestamp")) or 0) >= agent.started_at
                    resumed = first and any(flag in words for flag in _RESUMING)
                    if (new or resumed) and loose.text(first, "agentName") == teammate:
                        return path
    return ""
