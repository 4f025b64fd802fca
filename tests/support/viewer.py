"""A person's terminal, attached to the sandbox's tmux. A second tmux server plays the terminal."""

from tests.support.sandbox import until


class Viewer:
    def __init__(self, box, session="work", size=(120, 30)):
        self.box = box
        self._outer = ("-S", box.root / "viewer")
        attach = ("env", "-u", "TMUX", "tmux", "-u", "attach", "-t", f"={session}:")
        box.tmux(*self._outer, "new-session", "-d", "-x", size[0], "-y", size[1], *attach)
        until(lambda: box.tmux("list-clients"), "the client attach")

    def screen(self):
        return self.box.tmux(*self._outer, "capture-pane", "-p")

    def status_bar(self):
        return self.screen().rpartition("\n")[2]

    def see_in_bar(self, text):
        until(lambda: text in self.status_bar(), f"{text!r} in the bar", explain=self.screen)

    def press(self, *keys):
        self.box.tmux(*self._outer, "send-keys", *keys)

    def rang(self):
        return self.box.tmux(*self._outer, "display", "-p", "#{window_bell_flag}") == "1"
