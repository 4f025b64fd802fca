"""Gemini CLI's command line, and where it keeps its files."""

import os

from veery.agents.common.instances import Variables
from veery.agents.common.syntax import Syntax
from veery.system import paths

NAME = "gemini"
HOME_VARIABLE = "GEMINI_CLI_HOME"  # the folder that holds `.gemini`
SYNTAX = Syntax(
    names=r"gemini(\.js|-cli(/dist/index\.js)?)?",
    switches="""-d -l -s -v -y --accept-raw-output-risk --acp --debug --experimental-acp
    --list-extensions --list-models --list-sessions --raw-output --sandbox --screen-reader
    --skip-trust --yolo""",
    no_agent="""-l -v --delete-session --list-extensions --list-models --list-sessions extension
    extensions gemma hook hooks mcp models skill skills help""",
    headless="-p --prompt --acp --experimental-acp",
)


def folder(variables: Variables = os.environ.get) -> str:
    home = variables(HOME_VARIABLE) or variables("HOME") or paths.home()
    return os.path.join(os.path.realpath(home), ".gemini")
