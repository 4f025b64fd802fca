from veery.config.settings import Settings
from veery.overview.projects import repositories


def test_each_repository_is_found_once(box):
    shop = box.repository()
    code = shop.parent
    box.git("worktree", "add", "-q", code / "a-feature")
    hidden = ("shop/vendored", ".cache/x", "web/node_modules/x", "a/b/c/too-deep")
    for folder in (".", "host/owner/Api", "../elsewhere", *hidden):
        box.git("init", "-q", code / folder)
    (code / "linked").symlink_to(box.home / "elsewhere")
    (code / "loop").symlink_to(code / "loop")
    box.configure('project_dirs = ["~/code", "code/host", "~/missing"]')
    warnings = []
    found = repositories(Settings.load(), warnings.append)
    assert [place.project for place in found] == ["Api", "code", "elsewhere", "shop"]
    assert (found[-1].worktree, found[-1].branch) == (str(shop), "main")
    assert warnings == [f"project_dirs: cannot read {box.home}/missing: No such file or directory"]
