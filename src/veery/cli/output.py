"""Only a process of veery 0.1 imports this: to report a failure, after an upgrade in place.

The likely cause is that it has imported a module of this version. So the watcher, and the sender
of a worker's first prompt, start again as this version.
"""

import os
import sys

if sys.argv[1:2] in (["_watcher"], ["_deliver"]):
    os.execv(sys.executable, sys.orig_argv)


def tell(message: str) -> None:
    print(message, file=sys.stderr)
