#!/usr/bin/env python3
"""`berth sim` as a program: its options, its progress line, and a real cluster's history."""

import json
import os
import pty
import select
import subprocess
import unittest

from harness import BERTH, ProgramTest

TRACE = "; MaxProcs: 2\n1 0 0 100 2 -1 -1 2 100 -1 1 1 1\n2 0 0 100 1 -1 -1 1 100 -1 1 1 1\n"


class Sim(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        (self.folder / "log.swf").write_text(TRACE)

    def test_it_reads_a_pipe_and_writes_json_and_a_page(self) -> None:
        result = json.loads(self.sh("gzip < log.swf | berth sim - --policy easy --json --html report.html"))
        self.assertEqual((result["policy"], result["jobs"], result["mean_wait"]), ("easy", 2, 50))
        self.assertIn("<svg", (self.folder / "report.html").read_text())

    def test_only_a_terminal_is_shown_progress(self) -> None:
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        done = subprocess.run([BERTH, "sim", self.folder / "log.swf"], stdout=subprocess.PIPE, stderr=terminal, text=True)
        os.set_blocking(screen, False)
        select.select([screen], [], [], 60)
        self.assertIn("0 of 2 jobs", os.read(screen, 4096).decode())
        self.assertEqual(done.stdout, self.sh(f"berth sim {self.folder}/log.swf"))

    def test_misuse_is_named(self) -> None:
        for words, fault in {"": "needs either one TRACE or --history", "log.swf --history": "needs either",
                             "log.swf -p fifo": "the policies are fcfs, easy", "log.swf -n 0": "--processors takes",
                             "log.swf -S today": "go with --history", "log.swf -n 4 -c slurm.conf": "there is none"}.items():
            done = self.run_shell(f"berth sim {words}")
            self.assertEqual(done.returncode, 2, words)
            self.assertIn(fault, done.stderr)
        self.assertIn("would overwrite log.swf", self.refusal("berth sim log.swf --html ./log.swf"))
        self.assertIn("absent/report.html: No such file", self.refusal("berth sim log.swf --html absent/report.html"))
        self.assertIn("is a folder", self.refusal("berth sim log.swf --html ."))
        self.assertIn("no cluster that you may use is up", self.refusal("berth sim --history"))

    def test_the_history_and_its_listing_replay_alike(self) -> None:
        self.start("AccountingStorageTRES=gres/gpu")
        self.sh("sbatch -W -a 1-2 -G 2 -t 5 -C 'haswell|skylake' --wrap 'sleep 1'; sbatch --wrap 'sleep 600'")
        self.sh("sacct -P -o JobID,User,Account,Partition,QOS,Submit,Start,End,Timelimit,ReqTRES,AllocTRES,Constraints > log")
        direct, listed = (json.loads(self.sh(f"berth sim {source} -c slurm.conf --json")) for source in ("--history", "log"))
        self.assertEqual((direct["jobs"], direct["dropped"]), (2, 1))
        self.assertGreater(direct["max_wait"], 0)
        self.assertEqual(direct | {"trace": ""}, listed | {"trace": ""})
        self.assertEqual(json.loads(self.sh("berth sim --history --json"))["processors"], 8)
        self.assertIn("has no jobs to replay", self.refusal("berth sim --history --since 2001-01-01 --until 2002-01-01"))


if __name__ == "__main__":
    unittest.main()
