#!/usr/bin/env python3
"""Presses Tab in a real bash."""

import os
import pty
import re
import select
import signal
import unittest

from harness import PATIENCE_S, ProgramTest

# Ctrl-T shows the line and empties it. Ctrl-O inserts every choice.
SETUP = r"""
PS1=
eval "$("$BERTH" env)"
bind -x '"\C-t": printf "\n<<%s>>\n" "$READLINE_LINE"; READLINE_LINE='
bind '"\C-o": insert-completions'
bind 'set bell-style none'
echo '<<ready>>'
"""
ALL = "\x0f"


class Completion(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        (self.folder / "bashrc").write_text(SETUP)
        shell, self.terminal = pty.fork()
        if shell == 0:
            os.chdir(self.folder)
            os.execve("/bin/bash", ["bash", "--noprofile", "--rcfile", "bashrc", "-i"],
                      self.environment | {"TERM": "dumb", "INPUTRC": "/dev/null", "HISTFILE": ""})
        self.addCleanup(os.close, self.terminal)
        self.addCleanup(os.waitpid, shell, 0)
        self.addCleanup(os.kill, shell, signal.SIGKILL)
        self.read_line()
        # Until readline has the terminal, the kernel would take Ctrl-O and the like for its own.
        self.press("")

    def read_line(self) -> str:
        self.shown = ""
        while not (line := re.search(r"<<(.*)>>\r\n", self.shown)):
            self.assertTrue(select.select([self.terminal], [], [], PATIENCE_S)[0], self.shown)
            self.shown += os.read(self.terminal, 4096).decode()
        return line[1]

    def press(self, keys: str) -> str:
        os.write(self.terminal, keys.encode() + b"\x14")
        return self.read_line()

    def expect(self, keys: str, line: str) -> None:
        """Again if need be, since completion gives up on a cluster that a busy machine slows."""
        self.eventually(lambda: self.press(keys), line)

    def test_options_and_commands(self) -> None:
        self.expect("sbatch --constr\t", "sbatch --constraint=")
        self.expect("squeue --noh\t", "squeue --noheader ")
        self.expect("show_cluster --s\t", "show_cluster --summarize ")
        self.expect("berth sta\t", "berth status ")
        self.expect("berth down --c\t", "berth down --cancel ")
        self.expect("berth guard rev\t", "berth guard revoke ")
        self.expect("scontrol sh\tpart\t", "scontrol show partition ")
        self.expect("sacctmgr mod\tq\t", "sacctmgr modify qos ")
        self.expect("sreport cluster U" + ALL, "sreport cluster UserUtilizationByAccount Utilization ")
        self.expect("true; X=1 sinfo -t mi\t", "true; X=1 sinfo -t mixed ")

    def test_files_and_programs(self) -> None:
        (self.folder / "my job.sh").touch()
        (self.folder / "my folder").mkdir()
        self.expect("sbatch -N 2 my\\ j\t", "sbatch -N 2 my\\ job.sh ")
        self.expect("sbatch --chdir=my\t", "sbatch --chdir=my\\ folder/")
        self.expect("berth up --config bash\t", "berth up --config bashrc ")
        self.expect("berth sim --policy ea\tbash\t", "berth sim --policy easy bashrc ")
        self.expect("srun printen\t", "srun printenv ")
        self.expect("sbatch --time my\t", "sbatch --time my")

    def test_what_the_cluster_has(self) -> None:
        self.start()
        self.sh("sacctmgr -i add qos urgent; sacctmgr -i add account physics")
        self.sh("scontrol create reservation Reservation=class Start=now+1hour Duration=60 Nodes=c2 Users=root")
        for keys, line in {
            "sbatch --part\tg\t": "sbatch --partition=gpu ",
            "srun --partition c\t": "srun --partition comp ",
            "sinfo -p comp,g\t": "sinfo -p comp,gpu ",
            "sbatch -C " + ALL: "sbatch -C V100-32G haswell skylake ",
            "sbatch -C 'haswell|sk\t": "sbatch -C 'haswell|skylake' ",
            "sbatch --constraint=skylake\\&V\t": "sbatch --constraint=skylake\\&V100-32G ",
            "salloc --gres=\t": "salloc --gres=gpu:V100:",
            "sbatch -w c1,g\t": "sbatch -w c1,g1 ",
            "sbatch -L \t-q u\t-A ph\t--reservation=\t": "sbatch -L matlab -q urgent -A physics --reservation=class ",
            "scontrol update No\tg\t": "scontrol update NodeName=g1 ",
        }.items():
            self.expect(keys, line)

    def test_job_ids(self) -> None:
        self.start("FirstJobId=700")
        self.sh("sbatch --wait --wrap true; sbatch --hold --wrap true")
        self.expect("scancel \t", "scancel 701 ")
        self.expect("squeue -j \t", "squeue -j 701 ")
        self.expect("sbatch -d aftero\t\t", "sbatch -d afterok:701 ")
        self.expect("scontrol release \t", "scontrol release 701 ")
        self.expect("berth why " + ALL, "berth why 700 701 ")
        self.expect("show_job " + ALL, "show_job 700 701 ")

    def test_it_is_silent_without_a_cluster_or_with_one_that_hangs(self) -> None:
        self.assertEqual(self.press("sbatch -p g\t"), "sbatch -p g")
        self.assertNotRegex(self.shown, "error|hint")
        self.start()
        agent = int((self.state / "agent.pid").read_text())
        os.kill(agent, signal.SIGSTOP)
        self.addCleanup(os.kill, agent, signal.SIGCONT)
        self.assertEqual(self.press("sbatch -p g\t"), "sbatch -p g")
        self.assertNotRegex(self.shown, "error|hint|Alarm")


if __name__ == "__main__":
    unittest.main()
