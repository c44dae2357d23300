"""A scratch folder and a cluster of its own for each test of the built programs. None needs root."""

import os
import subprocess
import tempfile
import time
import unittest
from collections.abc import Callable
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("BERTH_BUILD", TOP / "build/release")).resolve()
BERTH = BUILD / "bin/berth"
PATIENCE_S = 90

SITE = """
ClusterName=small
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
DefMemPerCPU=100
GresTypes=gpu
Licenses=matlab:2
NodeName=c[1-2] CPUs=2 RealMemory=1000 Features=haswell
NodeName=g1 CPUs=4 RealMemory=2000 Features=skylake,V100-32G Gres=gpu:V100:2
PartitionName=comp Nodes=ALL Default=YES
PartitionName=gpu Nodes=g1
PartitionName=backstage Nodes=c1 Hidden=YES
"""


def squeezed(text: str) -> list[str]:
    """The lines, with one space between words."""
    return [" ".join(line.split()) for line in text.splitlines()]


class ProgramTest(unittest.TestCase):
    maxDiff = None

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.state = self.folder / "state"
        self.environment = {"PATH": "/usr/bin:/bin", "HOME": str(self.folder), "LC_ALL": "C.UTF-8", "BERTH": str(BERTH),
                            "BERTH_STATE_DIR": str(self.state)}
        self.addCleanup(self.run_shell, "berth down --cancel || berth down")

    def run_shell(self, line: str, shell: str = "bash") -> "subprocess.CompletedProcess[str]":
        return subprocess.run([shell, "-c", f'eval "$("$BERTH" env)"\n{line}'], cwd=self.folder, env=self.environment,
                              stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=4 * PATIENCE_S)

    def sh(self, line: str, shell: str = "bash") -> str:
        """The output of a line that must succeed and complain of nothing."""
        done = self.run_shell(line, shell)
        self.assertEqual((done.returncode, done.stderr), (0, ""), line)
        return done.stdout

    def refusal(self, line: str) -> str:
        done = self.run_shell(line)
        self.assertEqual((done.returncode, done.stdout), (1, ""), line)
        return done.stderr

    def start(self, slurm_conf: str = "", berth_conf: str = "") -> None:
        self.configure(slurm_conf, berth_conf)
        self.sh("berth up --config slurm.conf")

    def configure(self, slurm_conf: str = "", berth_conf: str = "") -> None:
        (self.folder / "slurm.conf").write_text(SITE + slurm_conf + "\n")
        (self.folder / "berth.conf").write_text(berth_conf + "\n")

    def eventually(self, read: Callable[[], object], expected: object) -> None:
        deadline = time.monotonic() + PATIENCE_S
        while (actual := read()) != expected and time.monotonic() < deadline:
            time.sleep(0.1)
        self.assertEqual(actual, expected)
