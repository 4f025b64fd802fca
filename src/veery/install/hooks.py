"""The part of `setup` that installs the hook."""

from contextlib import suppress

from veery.agents.protocols.installer import HOOK_SCRIPT
from veery.install import script
from veery.install.request import Program, Request
from veery.model import loose
from veery.model.errors import VeeryError
from veery.store.plan import Plan
from veery.system import paths


def plan_hooks(plan: Plan, request: Request) -> None:
    draft = plan.file(script.path())
    draft.generated = True
    script.refuse_newer(draft)
    if not request.remove:
        draft.text = script.text(script.own_executable())
        draft.summary.append("the hook's script")
        for program in request.programs.values():
            program.installer.add_hooks(plan, request.settings, program.found, request.project)
            plan.notes += _notes(program, request)
        return
    for installer, _ in request.programs.values():
        installer.remove_hooks(plan, request.settings, request.project)
    if not (users := _still_registered(plan, request)):
        draft.text = None
        draft.summary.append("the hook's script")
    elif draft.text is not None:
        listed = ", ".join(map(paths.tilde, users))
        plan.notes.append(f"The hook's script stays, since it is still registered in {listed}.")


def _notes(program: Program, request: Request) -> list[str]:
    installer, found = program
    notes = installer.caveats(found, request.project)
    for registration in installer.registrations(request.settings, found, request.project):
        notes += [f"{obstacle.cause}. {obstacle.fix}" for obstacle in registration.obstacles]
    return list(dict.fromkeys(notes))


def _still_registered(plan: Plan, request: Request) -> list[str]:
    """The files that will go on calling the script, as far as veery knows of them."""
    known = [path for path in plan.memos if loose.table(plan.memos, path).get("hook")]
    for installer, found in request.programs.values():
        known += [entry.path for entry in installer.registrations(request.settings, found, None)]
    users = []
    for path in known:
        with suppress(VeeryError):
            if HOOK_SCRIPT in ((draft := plan.file(path)).text or ""):
                users.append(draft.path)
    return list(dict.fromkeys(users))
