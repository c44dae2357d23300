"""Copies on the transfer node, to and from a host outside the cluster's file system: head's /tmp."""

from pathlib import Path

from lab import HOME, Host, Lab, eventually, expect, expect_in
from ssh import Terminal, serve_ssh

GIGABYTE = 1 << 30


def start_site(lab: Lab, more: str = "") -> Host:
    lab.start(berth=f"LoginNodes=login TransferNodes=dtn1 {more}")
    dtn1 = lab.add_guarded_host("dtn1")
    serve_ssh(lab, lab.login)
    return dtn1


def bytes_received(host: Host) -> int:
    counts = Path(f"/proc/{host.holder.pid}/net/dev").read_text()
    return int(counts.partition("eth0:")[2].split()[0])


def test_a_gigabyte_is_interrupted_resumes_and_verifies(lab: Lab) -> None:
    dtn1 = start_site(lab)
    lab.head.run(f"head -c {GIGABYTE} /dev/urandom >/tmp/big", "alice")
    transfer = lab.login.start("berth transfer --bwlimit=150M head:/tmp/big in/", "alice")
    eventually(True, lambda: bytes_received(dtn1) > 0.5 * GIGABYTE)
    dtn1.run("pkill -KILL -u alice -x ssh")
    eventually(True, (HOME / "in/.berth-partial/big").exists)
    assert not (HOME / "in/big").exists()

    expect_in("Transfer 1 is complete, and its checksums match.", transfer.communicate(timeout=240)[0])
    lab.head.run("cmp /tmp/big in/big", "alice")
    expect([path.name for path in (HOME / "in").iterdir()], ["big"])
    assert bytes_received(dtn1) < 1.25 * GIGABYTE, "what had come was sent again"
    expect(lab.head.run("sacct -nXP -j 1 -o User,State,NodeList"), "alice|COMPLETED|dtn1")


def test_a_staged_job_runs_between_its_copies(lab: Lab) -> None:
    start_site(lab)
    lab.head.run("""mkdir /tmp/results; echo data >"/tmp/it's -a \\$file\"""", "alice")
    (HOME / "job.sh").write_text("""#!/bin/sh
#BERTH --stage-in "head:/tmp/it's -a $file" -input
#BERTH --stage-out 'my output' head:/tmp/results/
tr a-z A-Z <./-input >'my output'
""")
    lab.login.run("sbatch --wait job.sh", "alice")
    expect(lab.head.run("cat /tmp/it* '/tmp/results/my output' 'my output'", "alice"), "data\nDATA\nDATA")
    expect(lab.head.run("sacct -a -nXP -o JobName,State,NodeList").split(),
           ["job.sh|COMPLETED|c1", "stage-in|COMPLETED|dtn1", "stage-out|COMPLETED|dtn1"])

    lab.head.run("rm /tmp/it* 'my output'", "alice")
    job = lab.login.run("sbatch --parsable --wait job.sh", "alice", succeeds=False)
    why = lab.login.run(f"berth why {job}", "alice")
    for part in "its stage-in, job 5, failed", "-a $file", "No such file or directory", "It never started":
        expect_in(part, why)
    assert not (HOME / "my output").exists()


def test_a_transfer_has_only_its_users_rights_and_gives_up_on_what_cannot_pass(lab: Lab) -> None:
    start_site(lab)
    lab.head.run("echo secret >secret; chmod 600 secret", "bob")
    lab.login.refuses("berth transfer ../bob/secret .", "Permission denied", "alice")
    lab.login.refuses("berth transfer bob@head:secret .", "bob@head: Permission denied", "alice")
    lab.login.refuses("berth transfer nowhere:secret .", "Could not resolve hostname nowhere", "alice")
    lab.head.run("echo dash >-n", "alice")
    lab.login.run("berth transfer head:-n ./-r; berth transfer -- -r head:--delete", "alice")
    expect((HOME / "--delete").read_text(), "dash\n")


def test_a_transfer_shows_progress_outlives_ctrl_c_and_keeps_its_part_when_cancelled(lab: Lab) -> None:
    start_site(lab, "TransfersPerNode=1")
    lab.login.run("head -c 30000000 /dev/urandom >data", "alice")
    terminal = Terminal(lab, lab.login, "alice")
    terminal.type("berth transfer --bwlimit=300K data copy\n")
    expect_in("KiB/s", terminal.read_through(" left"))
    terminal.type("\x03")
    terminal.read_through("Transfer 1 goes on.")

    second = lab.login.run("berth transfer --parsable data other", "alice")
    after = lab.login.run(f"sbatch --parsable -d afterok:{second} --wrap 'cmp data other'", "alice")
    expect(lab.login.run("squeue -h --sort=i -o '%T %r'", "alice").splitlines(),
           ["RUNNING None", "PENDING Resources", "PENDING Dependency"])
    lab.login.run(f"scancel 1; berth transfer --watch={second}; berth wait {after}", "alice")
    assert (HOME / ".berth-partial/copy").stat().st_size > 0 and not (HOME / "copy").exists()
