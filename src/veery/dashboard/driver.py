"""Textual's terminal driver, but quick to leave."""

from textual.drivers.linux_driver import LinuxDriver


class Driver(LinuxDriver):
    def stop_application_mode(self) -> None:
        # Textual would wait up to 100 ms for its key reader. That matters only when the terminal
        # goes on to another program of this process, and not when the process is about to end.
        if self._app.return_code is not None:
            self._key_thread = None
        super().stop_application_mode()
