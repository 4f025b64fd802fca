import pytest
from hypothesis import given
from hypothesis import strategies as st

from veery.fleet.verdict import judge
from veery.model.evidence import Claim, Life, Source
from veery.model.states import Reason, State

NOW = 10_000.0


def claim(source, words, ago, **more):
    state, _, reason = words.partition("/")
    return Claim(source, State(state), NOW - ago, Reason(reason) if reason else None, **more)


def presence(words, ago=5, **more):
    return claim(Source.PRESENCE, words, ago, **more)


def hooks(words, ago=5, **more):
    return claim(Source.HOOKS, words, ago, **more)


def transcript(words, ago=5, **more):
    return claim(Source.TRANSCRIPT, words, ago, **more)


def verdict(*claims, life=Life.ALIVE):
    found = judge(life, claims, NOW, 900)
    return "/".join(filter(None, (found.state, found.reason))) + ("" if found.certain else "?")


ASKS = "waiting_for_input/permission"
CASES = {
    "nothing": ("unknown?", []),
    "an unknown event alone": ("unknown?", [hooks("unknown")]),
    "an unknown status leaves it to the rest": ("running", [presence("unknown"), hooks("running")]),
    "fresh": ("idle/ready", [presence("idle")]),
    "approved, which no hook tells": ("running", [presence("running", 2), hooks(ASKS, 9)]),
    "a hook thinks about the dialog": (
        "running",
        [presence("running", 60), hooks(ASKS, 9), transcript("running", 10)],
    ),
    "a slow Stop hook": (
        "running",
        [presence("running", 60), hooks("idle/done", 9, final=True), transcript("idle/done", 10)],
    ),
    "failed, though presence says idle": ("error/api", [presence("idle"), hooks("error/api")]),
    "a new turn after a failure": (
        "idle/done",
        [presence("idle"), hooks("error/api", 60), transcript("idle/done")],
    ),
    "Esc before the first token": (
        "idle/interrupted",
        [presence("idle"), transcript("running", 9)],
    ),
    "the transcript lags": ("running", [presence("idle", 0.1), transcript("running", 9)]),
    "a plan": (
        "waiting_for_input/plan",
        [presence(ASKS), transcript("waiting_for_input/plan", call="c")],
    ),
    "a menu during a tool call": (
        "waiting_for_input/dialog",
        [presence("waiting_for_input/dialog"), transcript("running/permission", call="c")],
    ),
    "presence stuck on idle": ("running?", [presence("idle", 600), hooks("running")]),
    "presence stuck on busy": (
        "idle/done?",
        [
            presence("running", 600),
            hooks("idle/done", final=True),
            transcript("idle/done", final=True),
        ],
    ),
    "sent back to work": ("running", [hooks("idle/done", 9), transcript("running", 8)]),
    "a dialog outlasts other work": (ASKS, [hooks(ASKS, 9), transcript("running", 2)]),
    "a dismissed dialog": ("idle/interrupted", [hooks(ASKS, 9), transcript("idle/interrupted", 2)]),
    "a pending call is no dialog": ("running", [transcript("running/permission", call="c")]),
    "the screen never overrules": ("running", [hooks("running"), claim(Source.SCREEN, ASKS, 0)]),
    "the clock was set back": ("idle/done", [transcript("running", -3600), hooks("idle/done")]),
    "a long build does not go stale": ("running", [presence("running", 7200)]),
}


@pytest.mark.parametrize("case", CASES)
def test_cases(case):
    expected, claims = CASES[case]
    assert verdict(*claims) == verdict(*reversed(claims)) == expected


def test_only_what_cannot_be_checked_goes_stale():
    assert verdict(hooks("running", 899), life=Life.UNCHECKED) == "running"
    assert verdict(hooks("running", 901), life=Life.UNCHECKED) == "unknown/stale?"
    assert verdict(hooks("stopped", 901), life=Life.UNCHECKED) == "stopped"


any_claim = st.builds(
    Claim,
    source=st.sampled_from(Source),
    state=st.sampled_from(State),
    at=st.floats(0, 2 * NOW),
    reason=st.none() | st.sampled_from(Reason),
    certain=st.booleans(),
    final=st.booleans(),
)


@given(st.lists(any_claim, max_size=4))
def test_the_process_beats_every_claim(claims):
    assert verdict(*claims, life=Life.DEAD) == "stopped"
    assert verdict(*claims, life=Life.SUSPENDED) == "unknown/suspended"
    assert judge(Life.ALIVE, claims, NOW, 900).since <= NOW
