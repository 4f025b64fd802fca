"""A real sshd on loopback, with throw-away keys, that logs in to another sandbox."""

import contextlib
import os
import pwd
import shlex
import shutil
import socket

import psutil

from tests.support.sandbox import require, until

SSHD = "/usr/sbin/sshd"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Server:
    """Makes `ssh NAME` in the sandbox `here` reach the sandbox `there`."""

    def __init__(self, here, there, name="build"):
        ssh = shutil.which("ssh")
        require(ssh and os.path.exists(SSHD), "ssh and sshd are not installed")
        require(os.geteuid() or os.path.isdir("/run/sshd"), "sshd as root needs /run/sshd")
        self.there, self._port, folder = there, free_port(), there.root
        for key in ("host", "user"):
            there.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key)
        variables = shlex.join(f"{key}={value}" for key, value in there.env.items())
        (folder / "sshd_config").write_text(
            f"ListenAddress 127.0.0.1:{self._port}\nHostKey {folder}/host\nPidFile none\n"
            f"AuthorizedKeysFile {folder}/user.pub\nStrictModes no\nPermitUserRC no\n"
            f"PasswordAuthentication no\nSetEnv HOME={there.home} ZDOTDIR={there.home}\n"
            f'ForceCommand cd && exec env -i {variables} sh -c "$SSH_ORIGINAL_COMMAND"\n'
        )
        (folder / "known").write_text(f"* {(folder / 'host.pub').read_text()}")
        (folder / "ssh_config").write_text(
            f"Host {name}\nPort {self._port}\nHost *\nHostName 127.0.0.1\nPort 1\n"
            f"User {pwd.getpwuid(os.getuid()).pw_name}\nIdentityFile {folder}/user\n"
            f"IdentitiesOnly yes\nIdentityAgent none\nUserKnownHostsFile {folder}/known\n"
            "UpdateHostKeys no\nKexAlgorithms curve25519-sha256\n"
        )
        # ssh takes its home from the system's user list, and not from HOME.
        (here.bin / "ssh").write_text(f'#!/bin/sh\nexec {ssh} -F {folder}/ssh_config "$@"\n')
        (here.bin / "ssh").chmod(0o755)
        self.start()

    def start(self):
        self._process = self.there.start(SSHD, "-D", "-f", self.there.root / "sshd_config")

        def listens():
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", self._port)) == 0

        until(listens, "sshd listen")

    def stop(self):
        """With its connections."""
        server = psutil.Process(self._process.pid)
        for process in [server, *server.children(recursive=True)]:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        self._process.wait()
