from tests.support.histories import play


def test_a_short_random_history_keeps_every_rule(box):
    steps = list(play(60, seed=0, within=box.root.parent))
    assert {"land", "land_interrupted"} <= set(steps)
