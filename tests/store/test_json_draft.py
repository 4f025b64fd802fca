import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from veery.model.errors import VeeryError
from veery.store.json_draft import JsonDraft
from veery.store.plan import Draft


def editor(text, comments=False):
    draft = Draft("/nowhere/settings.json")
    draft.text = text
    return JsonDraft(draft, comments=comments)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (None, '{\n  "k": [\n    1\n  ]\n}\n'),
        ("\ufeff", '\ufeff{\n  "k": [\n    1\n  ]\n}\n'),
        ("{ }", '{\n  "k": [\n    1\n  ]\n}'),
        ('{"a":1.50}', '{"a":1.50, "k": [1]}'),
        ('{ "k": [ 0 ] }', '{ "k": [ 0, 1 ] }'),
        ('{"k":[]}', '{"k":[1]}'),
        ('{"k": [], "k": [0]}', '{"k": [], "k": [0, 1]}'),
        ('{\n    "k": []\n}', '{\n    "k": [\n        1\n    ]\n}'),
        ('{\r\n\t"a": 0\r\n}\r\n', '{\r\n\t"a": 0,\r\n\t"k": [\r\n\t\t1\r\n\t]\r\n}\r\n'),
        ('{\n "a": "//" // why\n}', '{\n "a": "//", // why\n "k": [\n  1\n ]\n}'),
        ('{"k": [\n 0, /* ] */\n]}', '{"k": [\n 0, /* ] */\n 1,\n]}'),
        ('{"k": [0 // zero\n]}', '{"k": [0, 1 // zero\n]}'),
        ('{\n "k": [ // none\n ]\n}', '{\n "k": [ // none\n  1\n ]\n}'),
        ("// empty", '// empty\n{\n  "k": [\n    1\n  ]\n}\n'),
    ],
)
def test_it_writes_in_the_files_style_and_undoes_exactly(before, after):
    file = editor(before, comments=True)
    file.append(("k",), 1)
    assert file.draft.text == after
    file.remove(("k", len(file.get("k")) - 1))
    assert (file.draft.text, file.draft.memo) == (before, {})


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('{"k": 1, "a": 2}', '{"a": 2}'),
        ('{"a": 1, "k": 2, "b": 3}', '{"a": 1, "b": 3}'),
        ('{\n  "k": 1,\n  "a": 2\n}', '{\n  "a": 2\n}'),
        ('{"a": 1, // one\n "k": 2}', '{"a": 1 // one\n }'),
        ('{\n  // mine\n  "k": 1\n}', "{\n  // mine\n}"),
    ],
)
def test_removing_from_any_place(before, after):
    file = editor(before, comments=True)
    file.remove(("k",))
    assert file.draft.text == after


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{\n"a": 1,\n\n}', "line 2, column 7: not valid JSON (Illegal trailing comma)"),
        ('{\n\n// note\n"a": 1}', "line 3, column 1: not valid JSON (Comments are not"),
        ('{"a": "NaN",\n"b": NaN}', "line 2"),
        ('{\n"a": 1\n"b": 2}', "line 3"),
        ("\n[]", "line 2: the content must be an object"),
        ('{\n"k": null}', 'line 2: "k" must be a list'),
        ("[" * 100_000, "Nested too deeply"),
    ],
    ids=range(7),
)
def test_a_fault_is_named_with_its_line(text, message):
    with pytest.raises(VeeryError) as caught:
        editor(text).append(("k",), 1)
    assert message in caught.value.cause


keys = st.sampled_from(["a", "b", 'q"', "//", "é\u2028"])
values = st.recursive(
    st.none() | st.integers() | st.text('"\\/*,]} é\n'),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3),
    max_leaves=8,
)


@given(
    content=st.dictionaries(keys, values),
    added=values,
    indent=st.sampled_from([None, 0, 2, "\t"]),
    newline=st.sampled_from(["\n", "\r\n", " // c,]\n", "\n\n", " /* { */\n"]),
    into=keys,
)
def test_any_edit_means_what_it_says_and_can_be_undone(content, added, indent, newline, into):
    text = json.dumps(content, indent=indent, ensure_ascii=False).replace("\n", newline)
    file = editor(text, comments=True)
    target = content.setdefault(into, {})
    if isinstance(target, list):
        path = (into, len(target))
        file.append(path[:1], added)
        target.append(added)
    else:
        path, target = ((into, "new"), target) if isinstance(target, dict) else (("new",), content)
        file.put(path, added)
        target["new"] = added
    assert file.get() == content
    file.remove(path)
    assert file.draft.text == text
