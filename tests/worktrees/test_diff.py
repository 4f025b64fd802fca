import json

import pytest

from tests.support.sandbox import until
from veery.model.comments import Comment
from veery.model.patch import Line, sections
from veery.system.git import Git
from veery.worktrees.changes import changes


def diff(call, *words):
    return json.loads(call("diff", *words, "--json").stdout)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["src"], ["src/a.py", "src/b.md"]),
        (["--stat", "*.md"], ["src/b.md"]),
        (["src", ":!*.md"], ["src/a.py"]),
        (["./-x"], ["-x"]),
        (["nothing"], []),
    ],
)
def test_paths(call, tree, sh, words, expected):
    sh("mkdir src; touch src/a.py src/b.md ./-x", tree)
    assert [each["path"] for each in diff(call, tree, *words)["files"]] == expected


def test_it_pages_as_git_does(box, tree, sh):
    sh(r"printf 'a\033]0;title\007b\n' >a", tree)
    sh("git config core.pager 'cat >>~/core'; git config pager.diff 'cat >>~/own'")
    both = f"veery diff {tree}; git config --unset pager.diff; veery diff {tree} -- a"
    never = f"veery diff {tree} --no-pager; git config pager.diff no; veery diff {tree}"
    pane = box.pane("sh", "-c", f"cd {box.cwd}; {both}; {never}; echo over; sleep 600")
    until(lambda: "over" in box.screen(pane), "the end", explain=lambda: box.screen(pane))
    assert box.screen(pane).count("+ab") == 2
    assert [(box.home / name).read_text().count("\x1b[32m+ab") for name in ("own", "core")] == [
        1,
        1,
    ]


def test_since_a_snapshot_leaves_out_what_came_from_the_base(call, tree, sh):
    sh("save seen 1; echo 1 >loose", tree)
    snapshot = diff(call, tree)["snapshot"]
    sh("save theirs 1")
    sh("git merge -q --no-edit main; echo 2 >>loose", tree)
    found = diff(call, tree, "--since", snapshot)
    assert found["files"] == [{"path": "loose", "added": 1, "removed": 0}]
    sh("git gc -q --prune=now")
    assert "no longer has" in call("diff", tree, "--since", snapshot, code=1).stderr
    assert "is no snapshot" in call("diff", tree, "--since=HEAD", code=2).stderr


def test_each_file_has_one_section(call, tree, sh):
    sh("git config diff.suppressBlankEmpty true; seq 9 >old; printf 'a\\n\\nb\\n' >gap", tree)
    sh("git add old gap; git commit -qm files", tree)
    sh("git merge -q tax")
    sh("mv old new; ln -sf new cart.py; printf '\\0' >bin; touch 'e\nm \"é'", tree)
    sh("printf 'a\\n\\ndiff --git x\\r\\n@@ -7 +7' >gap", tree)
    found = diff(call, tree)
    assert call("diff", tree).stdout == found["diff"].replace("\r", "")  # from the files
    sh("rm notes.txt; git add -A; git commit -qm all", tree)
    assert [tuple(file.values()) for file in found["files"]] == list(
        changes(Git(tree), "main", "HEAD")
    )
    parts = {part.path: part for part in sections(found["diff"])}
    assert {path: part.note for path, part in parts.items()} == {
        "bin": "new file, Binary",
        "cart.py": "deleted file, new file mode 120000",
        'e\nm "é': "new file",
        "gap": "",
        "new": "rename from old",
    }
    assert parts["gap"].lines()[1:-1] == [
        (" a", 1, 1),
        (" ", 2, 2),
        ("-b", 3, None),
        ("+diff --git x", None, 3),
        ("+@@ -7 +7", None, 4),
    ]


@pytest.mark.parametrize(
    ("now", "expected"),
    [
        ("+a +x +b", range(1, 2)),
        ("+new +a +x", range(2, 3)),
        ("+x +a +x +b +b +b +x", range(1)),
        ("+b +b +b +x +x", range(3, 4)),
        ("+a _x", range(1, 2)),
        ("+a -x", None),
        ("+a +y", None),
    ],
)
def test_a_comment_finds_its_line(now, expected):
    comment = Comment("f").on([Line("+x", None, 2)])
    lines = [Line(text.replace("_", " "), None, n) for n, text in enumerate(now.split(), 1)]
    assert comment.find(lines) == expected
