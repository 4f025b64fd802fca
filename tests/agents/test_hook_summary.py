"""From Claude Code's payloads, through retention, to what the hooks alone claim."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from veery.agents.claude.events import trim
from veery.agents.hooks import summary
from veery.fleet.retention import retain

NOW = 1e6


def bash(name, id="", command="make", **more):
    call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": id}
    return {"hook_event_name": name, **call, **more}


def event(name, **fields):
    return {"hook_event_name": name, **fields}


def timed(payloads, step=2.0):
    """A number among the payloads is the time until the next, in place of `step`."""
    events, at, gap = [], 0.0, step
    for payload in payloads:
        if isinstance(payload, float):
            gap = payload
        else:
            at, gap = at + gap, step
            events.append(trim({"session_id": "s"} | payload)._replace(id=f"e{at}", at=at))
    return events


def summarized(events):
    kept = ()
    for one in events:
        kept = retain([*kept, one], NOW)
    return summary.summarize(summary.current_session(kept))


def words(events):
    claim = summarized(events).claim
    return "/".join(filter(None, (claim.state, claim.reason)))


PROMPT, STOP = event("UserPromptSubmit", prompt="Go"), event("Stop", background_tasks=[])
START, END = event("SubagentStart", agent_id="a"), event("SubagentStop", agent_id="a")
STOP_EARLY = event("Stop", background_tasks=[{"id": "a", "type": "subagent"}])
ASK = [bash("PreToolUse", "1"), bash("PermissionRequest")]
ASKS = "waiting_for_input/permission"
CASES = {
    "started": ("idle/ready", [event("SessionStart")]),
    "the start comes late": ("running", [PROMPT, 0.1, event("SessionStart")]),
    "asks": (ASKS, [PROMPT, *ASK]),
    "asks, out of order": (ASKS, [PROMPT, ASK[1], 0.01, ASK[0]]),
    "answered": ("running", [PROMPT, *ASK, bash("PostToolUse", "1")]),
    "another call ends": (
        ASKS,
        [PROMPT, bash("PreToolUse", "0", "ls"), *ASK, bash("PostToolUse", "0", "ls")],
    ),
    "denied with a comment": ("running", [PROMPT, *ASK, event("PostToolBatch")]),
    "a reminder alone": (ASKS, [event("Notification", notification_type="permission_prompt")]),
    "dismissed": ("idle/interrupted", [PROMPT, *ASK, event("Interrupt")]),
    "a tool's end comes late": ("idle/done", [PROMPT, ASK[0], STOP, bash("PostToolUse", "1")]),
    "sent back to work": ("running", [PROMPT, STOP, bash("PreToolUse", "2")]),
    "failed": ("error/api", [PROMPT, event("StopFailure", error="rate_limit")]),
    "a reminder keeps the failure": (
        "error/api",
        [PROMPT, event("StopFailure"), event("Notification", notification_type="idle_prompt")],
    ),
    "a subagent works on": ("running", [PROMPT, START, STOP_EARLY]),
    "its start was lost": ("running", [PROMPT, STOP_EARLY]),
    "its stop was lost": ("idle/done", [PROMPT, START, STOP_EARLY, STOP]),
    "its stop comes early": ("idle/done", [PROMPT, START, END, 0.01, STOP_EARLY]),
    "it asks, and the turn ends": (
        ASKS,
        [PROMPT, START, bash("PermissionRequest", agent_id="a"), STOP_EARLY],
    ),
    "it asks, among many other events": (
        ASKS,
        [PROMPT, START, bash("PermissionRequest", agent_id="a")]
        + [bash("PostToolUse", str(n)) for n in range(30)],
    ),
    "a hidden helper's tool": ("idle/done", [PROMPT, STOP, bash("PreToolUse", agent_id="x")]),
    "compacting": ("running", [PROMPT, STOP, event("PreCompact", trigger="manual")]),
    "compacted": (
        "idle/done",
        [PROMPT, STOP, event("PreCompact", trigger="manual"), END, event("PostCompact")],
    ),
    "compacted after a failure": (
        "idle/ready",
        [PROMPT, event("StopFailure"), event("PreCompact", trigger="manual"), event("PostCompact")],
    ),
    "compacted within a turn": (
        "running",
        [PROMPT, event("PreCompact", trigger="auto"), event("SessionStart", source="compact")],
    ),
    "cleared, and the end was lost": (
        "idle/ready",
        [PROMPT, event("SessionStart", source="clear", session_id="t")],
    ),
    "another conversation ends": ("running", [PROMPT, event("SessionEnd", session_id="t")]),
    "another conversation is done": (ASKS, [PROMPT, *ASK, STOP | {"session_id": "t"}]),
    "an unknown event alone": ("unknown", [event("Novel")]),
    "an unknown event": ("idle/done", [PROMPT, STOP, event("Novel")]),
}


@pytest.mark.parametrize("case", CASES)
def test_cases(case):
    expected, payloads = CASES[case]
    assert words(timed(payloads)) == expected


def test_subagents_and_shells_are_described():
    launch = {"tool_name": "Agent", "tool_input": {"description": "Review", "subagent_type": "qa"}}
    hooks = summarized(
        timed(
            [
                event("PreToolUse", tool_use_id="1", **launch),
                START | {"agent_type": "qa"},
                bash("PostToolUse", "2", "npm run dev", tool_response={"backgroundTaskId": "b"}),
            ]
        )
    )
    assert [task[:3] for task in hooks.subagents] == [("a", "qa", "Review")]
    assert [task[:3] for task in hooks.background] == [("b", "shell", "npm run dev")]


def test_events_from_before_the_clock_was_set_back_count_as_older():
    prompt, stop = timed([PROMPT, STOP])
    kept = retain([prompt._replace(at=NOW + 3600), stop._replace(at=NOW)], NOW)
    assert summary.summarize(kept).claim.reason == "done"


POOL = [p for _, payloads in CASES.values() for p in payloads[:6] if isinstance(p, dict)]


@given(st.lists(st.sampled_from(POOL), min_size=1, max_size=25), st.randoms())
def test_order_and_repeats_of_folding_change_nothing(payloads, random):
    events = timed(payloads)
    jumbled = random.sample(events * 2, 2 * len(events))
    assert retain(jumbled, NOW) == retain(events, NOW)
    assert summarized(jumbled).claim.at <= events[-1].at


@given(st.lists(st.sampled_from(POOL), max_size=25))
def test_whatever_was_lost_a_whole_turn_puts_it_right(payloads):
    own = [payload | {"session_id": "s"} for payload in payloads if "agent_id" not in payload]
    assert words(timed([*own, PROMPT, STOP])) == "idle/done"


def test_a_record_is_bounded():
    payloads = [bash("PreToolUse", str(n), agent_id=f"a{n % 300}") for n in range(3000)]
    assert len(retain(timed(payloads), NOW)) < 200


json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=4,
)
FIELDS = "tool_name tool_input tool_response background_tasks prompt agent_id cwd error message"


@given(st.sampled_from(POOL), st.dictionaries(st.sampled_from(FIELDS.split()), json_values))
def test_a_field_of_any_type_is_harmless(payload, changes):
    assert summarized(timed([payload | changes])).session_id
