"""Who gets in to a compute node by SSH, and for how long."""

import os
import signal

from lab import PATIENCE, Lab, eventually, expect, expect_in
from ssh import Terminal, has_process, serve_ssh, ssh

WAITER = "--wrap 'until test -e stop; do sleep 0.05; done'"


def test_ssh_to_a_compute_node_is_refused_then_allowed_with_a_job_then_ended_with_it(lab: Lab) -> None:
    lab.start("ProctrackType=proctrack/cgroup TaskPlugin=task/cgroup", cgroup="ConstrainCores=yes ConstrainRAMSpace=yes")
    serve_ssh(lab, lab.c1, lab.c2)
    refusal = lab.head.run(ssh(lab.c1, "true"), "alice", succeeds=False)
    expect_in("alice has no job running on c1", refusal)
    expect_in("salloc --nodelist=c1", refusal)

    job = lab.submit(f"-w c1 {WAITER}")
    lab.head.refuses(ssh(lab.c1, "true"), "bob has no job", "bob")
    lab.head.refuses(ssh(lab.c2, "true"), "alice has no job running on c2", "alice")
    terminal = Terminal(lab, lab.c1, "alice")
    expect_in(f"This login is part of job {job}, and ends with it.", terminal.greeting)
    own_cgroups = lab.head.run(ssh(lab.c1, "cat /proc/self/cgroup"), "alice")
    expect(own_cgroups, lab.login.run(f"srun --jobid={job} --overlap cat /proc/self/cgroup", "alice"))
    terminal.type("tail -f /dev/null &\n")
    eventually(True, lambda: has_process("alice", "tail"))

    lab.login.run("touch stop", "alice")
    expect(terminal.ssh.wait(PATIENCE), 255)
    eventually("COMPLETED", lambda: lab.job(job))
    eventually(False, lambda: has_process("alice", "tail"))
    lab.head.refuses(ssh(lab.c1, "true"), "alice has no job", "alice")


def test_without_its_agent_a_node_admits_only_root_and_the_admins(lab: Lab) -> None:
    lab.start(berth="AdminGroup=ops")
    serve_ssh(lab, lab.c1)
    job = lab.submit(f"-w c1 {WAITER}")
    agent = int((lab.c1.state / "agent.pid").read_text())
    for fate, reason in (signal.SIGSTOP, "Berth does not answer"), (signal.SIGKILL, "cannot be asked"):
        os.kill(agent, fate)
        lab.head.refuses(ssh(lab.c1, "true"), reason, "alice")
        for admin in "root", "carol":
            expect(lab.head.run(ssh(lab.c1, "hostname"), admin), "c1")

    lab.c1.run(f"rm {lab.c1.own_files}/spool/roster; sed -i 's/pam_berth.so/& admins=ops/' /etc/pam.d/sshd")
    expect(lab.head.run(ssh(lab.c1, "hostname"), "carol"), "c1")
    lab.head.refuses(ssh(lab.c1, "true"), "cannot be asked", "alice")

    lab.c1.run("berth up")
    eventually(True, (lab.c1.own_files / "spool/roster").exists)
    expect_in(f"part of job {job}", Terminal(lab, lab.c1, "alice").greeting)


def test_a_login_joins_the_newest_job_that_can_take_it(lab: Lab) -> None:
    lab.start()
    serve_ssh(lab, lab.c1)
    older, newer = lab.submit(f"-w c1 {WAITER}"), lab.submit(f"-w c1 {WAITER}")
    terminal = Terminal(lab, lab.c1, "alice")
    expect_in(f"part of job {newer}", terminal.greeting)
    terminal.run("tail -f /dev/null &")
    eventually(True, lambda: has_process("alice", "tail"))
    lab.head.run(f"scontrol suspend {newer}")
    eventually("T", lambda: lab.c1.run("ps -C tail -o state="))
    eventually(True, lambda: f"part of job {older}" in Terminal(lab, lab.c1, "alice").greeting)
    lab.head.run(f"scontrol resume {newer}")
