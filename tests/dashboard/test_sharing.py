import time

from tests.support.dashboard import use_dashboard
from tests.support.sharing import member, plant, publish, worktree
from tests.support.standin import StandIn, stamp
from veery.dashboard import lines


def test_activity_overlaps_and_team_members(box, call):
    shop, tax = box.repository(), worktree(box, "tax")
    dana = member("[red]OAuth[/]", stamp(time.time() - 130), agent_status="waiting_for_input")
    plant(box, publish(box), {"dana@laptop": dana})
    call("team", "join", "--yes")
    for folder in (shop, tax):
        (folder / "cart.py").write_text(folder.name)

    async def visit(user):
        await user.see("dana@laptop/add-oauth  team · waiting · ")
        await user.see("m ago  “[red]OAuth[/]”")
        StandIn(box, "mine").working()
        call("broadcast", "Prices")
        call("overlaps")
        user.app.feed.refresh()
        await user.see("1 file would conflict  “Prices”")
        heading, mine, theirs = user.app.fleet.rows
        assert (heading.group.name, heading.group.needs_you) == ("shop", 0)
        assert "cart.py would conflict with tax" in lines.tooltip(mine, time.time()).plain
        await user.press("G")
        await user.see("skill: /build oauth")
        assert (user.app.fleet.selected, user.app.agent) == (theirs, None)

    use_dashboard(box, visit)
