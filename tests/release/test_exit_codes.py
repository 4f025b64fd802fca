import shlex

from tests.release.scenery import SLEEP, put, without_watcher
from tests.support.standin import StandIn

# In order: some lines prepare the next.
SITUATIONS = """
0 ls
2 no-such-command
2 ls --state bored
2 config no_such_key
2 broadcast
2 log phase build
0 log phase build RED start
0 log agent build Explore starting: the rates
0 statusline --no-such-flag
0 statusline --inherit
0 statusline --wrap false
2 workflow step build sideways
2 team status --name dana
2 setup --allow-control
4 setup --agent claude
0 watcher status
0 overlaps
0 report --end --id absent
1 team sync
1 spawn x -- no-such-program
1 spawn x --cwd /no/such -- true
1 spawn live -- true
2 spawn a/b -- true
4 spawn x --worktree -- true
3 status nobody
3 status li
3 wait nobody
3 send nobody hello
3 logs nobody
3 why nobody
3 seen nobody
3 mute nobody
3 attach nobody
3 kill liv
3 delete liv
0 status .
0 seen --all
0 mute
0 mute --off
0 wait done
0 wait done live --any
1 wait failed
4 wait asking
1 wait asking failed
0 wait asking --for permission
124 wait live --timeout 0.01
124 wait live --timeout 0.01 --json
4 send asking hello
4 answer done allow
4 answer asking allow --dialog 00000000
124 spawn slow --ready-wait --ready-timeout 0.01 -- sleep 600
1 spawn dies --ready-wait -- false
4 clean live
0 kill live
1 wait live
0 kill live
0 clean live
0 spawn tax --worktree --no-setup -- sh -c 'echo 2 >cart.py'
0 wait tax
4 merge tax
4 clean tax
4 delete tax
0 delete tax --force
"""


def test_each_situation_has_its_exit_code(box, call):
    without_watcher(box)
    put(box.repository() / ".veery.toml", 'worktree.setup = "true"\n')
    StandIn(box, "asking", session="work").asking()
    StandIn(box, "done", session="work").done()
    StandIn(box, "failed").failed()
    StandIn(box, "lively").working()
    call("spawn", "live", "--", *SLEEP)
    promised = SITUATIONS.strip().splitlines()
    lines = [line.partition(" ")[2] for line in promised]
    found = [f"{call(*shlex.split(line), code=None).returncode} {line}" for line in lines]
    assert found == promised
