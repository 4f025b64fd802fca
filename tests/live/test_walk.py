from tests.support.walk import walk
from tests.support.walkers import ClaudeWalker


def test_a_short_random_walk(claude, call):
    call("setup", "--yes")
    results = list(walk([ClaudeWalker(claude) for _ in range(3)], steps=45, seed=1, patience=30))
    assert len({result.step for result in results}) > 10
    assert [(result.step, result.explanation) for result in results if not result.steady] == []
