"""A lab whose store is in PostgreSQL, with a standby controller on the host spare."""

import os
import shutil
import signal
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from lab import PATIENCE, Host, Lab, eventually

ADDRESS = "10.9.0.254"  # The switch's own.
STORE = f"Store=postgresql://berth@{ADDRESS}/postgres"


class Database:
    def __init__(self, folder: str = "/run/database") -> None:
        self.folder = folder
        self.start()

    def start(self) -> None:
        """It refuses to while any process of the last one is left."""
        deadline = time.monotonic() + PATIENCE
        while True:
            with Path("/run/database.log").open("a") as log:
                self.server = subprocess.Popen(["/run/support/postgresql", self.folder, f"--listen_addresses={ADDRESS}"],
                                               stderr=log)
            while self.server.poll() is None:
                if subprocess.run(["pg_isready", "-q", "-h", ADDRESS, "-U", "berth", "-d", "postgres"]).returncode == 0:
                    return
                time.sleep(0.05)
            assert self.server.returncode != 77, "PostgreSQL is not installed"
            assert time.monotonic() < deadline, Path("/run/database.log").read_text()

    def kill(self) -> None:
        children = Path(f"/proc/{self.server.pid}/task/{self.server.pid}/children").read_text().split()
        self.server.kill()
        self.server.wait()
        for child in map(int, children):
            with suppress(ProcessLookupError, ChildProcessError):
                os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)


def add_standby(lab: Lab, prepare: Callable[[Host], None] = lambda host: None) -> Host:
    spare = Host("spare")
    prepare(spare)
    lab.hosts.append(spare)
    for name in "slurm.conf", "berth.conf":
        shutil.copy(lab.head.disk / name, spare.disk)
    spare.run("berth init --config /var/lib/slurm.conf")
    eventually(True, lambda: "standing by" in spare.log("controller"))
    return spare


def start_with_standby(lab: Lab, slurm: str = "") -> tuple[Database, Host]:
    database = Database()
    lab.start(f"SlurmctldHost=spare\n{slurm}", berth=STORE)
    return database, add_standby(lab)


def shut_in(host: Host) -> None:
    """Its packets to other hosts are dropped, but it still reaches the database."""
    host.run("ip route add blackhole 10.9.0.0/25")


def let_out(host: Host) -> None:
    host.run("ip route delete blackhole 10.9.0.0/25")


def leader(lab: Lab) -> str:
    return lab.login.run("sinfo >/dev/null; scontrol ping").split()[2]
