"""The hook that warns an agent before it edits a file that is changed elsewhere too."""

import json
import sys
from contextlib import suppress

from veery.agents.protocols.slash_commands import slash_commands
from veery.model import loose
from veery.model.errors import VeeryError
from veery.sharing.overlap_warning import before_editing


def main(argv: list[str]) -> int:
    with suppress(ValueError, VeeryError, OSError):
        file = slash_commands().file_to_edit(loose.parse_object(sys.stdin.buffer.read()))
        if file and (text := before_editing(file)):
            print(json.dumps(slash_commands().warning_reply(text)))
    return 0
