#!/usr/bin/env python3
"""show_cluster, show_job, `berth status` and the status file."""

import re
import stat
import unittest
from pathlib import Path

from harness import ProgramTest, squeezed


def queue_rows(path: Path) -> list[str]:
    return squeezed(path.read_text())[3:] if path.exists() else []


class Commands(ProgramTest):
    def test_show_cluster_follows_jobs_drains_and_reservations(self) -> None:
        self.start()
        self.sh("sbatch -p gpu --gres=gpu:1 --mem=500 --wrap 'sleep 600'")
        self.sh("scontrol update NodeName=c1 State=DRAIN Reason=fan")
        self.sh("scontrol create reservation Reservation=class Start=now Duration=60 Nodes=c2 Users=root")
        lines = squeezed(self.sh("show_cluster -p comp").replace("/backstage", ""))
        self.assertEqual(lines[3:6], ["c1 CPU comp (2) (1000) N/A Offline", "c2 CPU comp (2) (1000) N/A Reserved",
                                      "g1 V100 comp/gpu 3 1500 1 Running"])
        self.assertIn("comp 0 1 0 1 1 3/8 1500/4000 1/2", lines)
        self.assertIn("V100 1 1/2 comp/gpu", lines)

    def test_show_job_lists_jobs_and_then_tells_of_one(self) -> None:
        self.start()
        self.assertIn("You have no jobs", self.sh("show_job"))
        self.sh("sbatch -J first -G 2 -t 10 --wrap 'sleep 600'; sbatch -J $'se\\e[2Jcond' -G 1 -t 5 --wrap 'exit 3'")
        first, second = squeezed(self.sh("show_job"))[2:4]
        self.assertRegex(first, r"^1 first comp normal 1 100M 2 \S+ 10:00 RUNNING on g1$")
        self.assertEqual(second,
                         "2 se?[2Jcond comp normal 1 100M 1 0:00 5:00 WAITING it is next, and waits for room on the nodes")
        self.assertRegex(self.sh("show_job 2"), r"(?s)Asks for +1 CPU, 1 GPU and 100M of memory on 1 node\n.*job 1 of")

        self.sh("scancel 1; ! berth wait 2")
        self.assertRegex(self.sh("show_job 2"), r"(?s)State +FAILED\n.*Given +1 CPU, 1 GPU .*exited with status 3")

    def test_show_job_takes_an_array_or_one_of_its_tasks(self) -> None:
        self.start()
        self.sh("sbatch -a 1-9%1 --wrap 'sleep 600'")
        self.assertRegex(self.sh("show_job 1"), r"\n1_1 .* RUNNING .*\n1_\[2-9%1\] .* as many tasks at once as it may\n")
        self.assertEqual(squeezed(self.sh("show_job 1_5"))[0], "Job 1_5")

    def test_bad_input_is_named(self) -> None:
        self.assertIn("no cluster that you may use is up", self.refusal("show_cluster"))
        self.assertIn("no cluster that you may use is up", self.refusal("show_job"))
        self.start()
        self.assertIn("did you mean gpu?", self.refusal("show_cluster -p gpus"))
        self.assertIn('does not take "gpu"', self.refusal("show_cluster gpu"))
        self.assertIn('"first" is not a job id', self.refusal("show_job first"))
        self.assertIn("Invalid job id", self.refusal("show_job 99"))
        self.assertIn("one job at most", self.refusal("show_job 1 2"))

    def test_the_way_to_start_again_can_be_pasted(self) -> None:
        self.configure()
        self.sh("cp slurm.conf 'my site.conf' && berth up --config 'my site.conf'")
        self.assertIn(f"berth up --config '{self.folder}/my site.conf'\n", self.sh("berth down"))


class StatusFile(ProgramTest):
    def test_it_follows_the_cluster_and_berth_status_agrees(self) -> None:
        self.start(berth_conf="StatusFile=queues")
        path = self.state / "queues"
        self.eventually(lambda: queue_rows(path), ["comp 0 0 3", "gpu 0 0 1"])
        self.assertEqual(stat.S_IMODE(path.stat().st_mode), 0o644)

        with path.open() as earlier:
            self.sh("sbatch -p gpu -G 2 -a 1-3 --wrap 'sleep 600'")
            self.eventually(lambda: queue_rows(path), ["comp 0 0 2", "gpu 1 2 0"])
            self.assertEqual(squeezed(earlier.read())[3:], ["comp 0 0 3", "gpu 0 0 1"], "it was changed in place")

        title, table = path.read_text().split("\n", 1)
        self.assertRegex(title, r"^Queue status of small at \d{4}-\d\d-\d\dT\d\d:\d\d:\d\d$")
        self.assertEqual(squeezed(table)[0], "Queues Jobs Running Jobs Waiting Idle Nodes")
        self.assertRegex(self.sh("berth status"), r"\nJobs +1 running, 2 waiting\n\nQueue status .*\n" + re.escape(table))

    def test_its_time_moves_on_while_nothing_happens(self) -> None:
        self.start("SlurmdTimeout=0", "StatusFile=queues")
        path = self.state / "queues"
        self.eventually(lambda: queue_rows(path), ["comp 0 0 3", "gpu 0 0 1"])
        before = path.read_text()
        self.eventually(lambda: path.read_text() != before, True)

    def test_a_missing_folder_is_logged_once_and_stops_nothing(self) -> None:
        path = self.folder / "motd/queues"
        self.configure(berth_conf=f"StatusFile={path}")
        self.sh("berth up --config slurm.conf --site-programs")
        log = self.state / "controller.log"
        self.eventually(lambda: f"StatusFile is not written: cannot write {path}: No such file" in log.read_text(), True)
        # Long enough for more writes to fail.
        self.sh("sbatch --wait --wrap 'sleep 5'")
        path.parent.mkdir()
        self.sh("sbatch --hold --wrap true")
        self.eventually(lambda: queue_rows(path), ["comp 0 1 3", "gpu 0 0 1"])
        self.assertEqual(log.read_text().count("StatusFile is not written"), 1)

    def test_an_emulation_leaves_the_real_sites_file_alone(self) -> None:
        path = self.folder / "queues"
        self.configure(berth_conf=f"StatusFile={path}")
        self.assertIn("absolute StatusFile are left out", self.sh("berth up --config slurm.conf"))
        self.sh("sbatch --wait --wrap 'sleep 3'")
        self.assertFalse(path.exists())

        self.sh("berth up --config slurm.conf --site-programs")
        self.eventually(lambda: queue_rows(path), ["comp 0 0 3", "gpu 0 0 1"])
        self.assertIn(f"berth up --config {self.folder}/slurm.conf --site-programs\n", self.sh("berth down"))

    def test_it_follows_the_configuration_and_gives_no_private_figures(self) -> None:
        self.start()
        self.configure(berth_conf="StatusFile=queues")
        self.sh("scontrol reconfigure")
        path = self.state / "queues"
        self.eventually(lambda: queue_rows(path), ["comp 0 0 3", "gpu 0 0 1"])
        self.configure("PrivateData=partitions", "StatusFile=queues")
        self.sh("scontrol reconfigure")
        self.eventually(path.read_text, "This site shows its queues only to operators (PrivateData).\n")


if __name__ == "__main__":
    unittest.main()
