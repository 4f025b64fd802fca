"""The MCP tools, their schemas and their results, as the SDK's client sees them."""

import json

from tests.release import scenery
from tests.release.promises import Offer, compact
from tests.support.sharing import member, plant, publish, use_mcp, worktree
from tests.support.standin import StandIn, stamp

SEEING = "get_activity get_team_status list_worktrees get_ralph_status list_agents get_overlaps"


def add_schema(offer, subject, schema):
    for name, field in schema.get("properties", {}).items():
        offer.add(subject, f"{name}:{field.get('type')}")
        add_schema(offer, f"{subject}.{name}", field.get("items", field))


def add_tool(offer, tool):
    taken = tool.input_schema
    offer.add(tool.name, f"read_only={compact(tool.annotations.read_only_hint)}")
    offer.add(tool.name, f"requires={compact(sorted(taken.get('required', [])))}")
    add_schema(offer, f"{tool.name} input", taken)
    for name, field in taken["properties"].items():
        if "default" in field:
            offer.add(f"{tool.name} input", f"{name}={compact(field['default'])}")
    add_schema(offer, f"{tool.name} output", tool.output_schema)


def test_tools(box, call, claude):
    scenery.without_watcher(box)
    shop, tax, offer = box.repository(), worktree(box, "tax"), Offer()
    plant(box, publish(box), {"dana": member("OAuth", stamp())})
    call("team", "join", "--yes")
    scenery.at_work(StandIn(box, "busy"))
    StandIn(box, "asking", cwd=tax).asking()
    for folder in (shop, tax):
        scenery.put(folder / "cart.py", folder.name)
    scenery.put(tax / ".claude/loop-state.json", json.dumps(scenery.LOOP))

    async def visit(tools):
        async def use(tool, **arguments):
            offer.add_fields(f"{tool} result", await tools(tool, **arguments))

        for tool in (await tools.client.list_tools()).tools:
            add_tool(offer, tool)
        await use("broadcast", message="Prices")
        for tool in SEEING.split():
            await use(tool)
        await use("spawn", name="cents", prompt=scenery.ANSWERED, worktree=True)
        await use("wait", name="cents")
        await use("reply", name="cents")
        await use("send", name="cents", text="Go on")
        await use("kill", name="cents")
        await tools.refusal("kill", name="nobody")

    use_mcp(box, visit, "--allow-control")
    offer.keeps("mcp")
