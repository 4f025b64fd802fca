from hypothesis import given
from hypothesis import strategies as st

from veery.system import lines


@given(st.binary(max_size=60).map(lambda b: bytes(b"\nab\r"[n % 4] for n in b)), st.integers(1, 9))
def test_backwards_is_forwards_reversed(box, monkeypatch, content, block):
    monkeypatch.setattr(lines, "_BLOCK", block)
    file = box.home / "lines"
    file.write_bytes(content)
    expected = [line for line in reversed(content.split(b"\n")) if 0 < len(line) <= 6]
    assert list(lines.backwards(str(file), longest=6)) == expected


def test_reading_stops_at_the_limit(box):
    file = box.home / "lines"
    file.write_bytes(b"0123456789\n" * 1000)
    assert len(list(lines.backwards(str(file), limit=25))) == 3
    assert list(lines.forwards(str(file), limit=15)) == [b"0123456789\n", b"0123"]
