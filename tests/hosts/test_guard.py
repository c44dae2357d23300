"""The guard, on real processes. Each guarded host has a PID namespace of its own."""

from pathlib import Path

from lab import Host, Lab, eventually, expect, expect_in
from ssh import Terminal, has_process, serve_ssh, ssh

# A fraction of a core, which a busy process gets even on a busy machine.
GUARD = "LoginNodes=login1 Guard=enforce GuardCpus=0.05 GuardWindow=0:02"
MAILBOX = Path("/run/mailbox")
STAKES = "revoke your access to the cluster"
BURN = "sha256sum /dev/zero"


def start_site(lab: Lab, berth: str, name: str = "login1") -> Host:
    mailer = Path("/run/mailer")
    mailer.write_text(f'#!/bin/sh\n{{ echo "To: $3"; echo "Subject: $2"; cat; }} >>{MAILBOX}\n')
    mailer.chmod(0o755)
    MAILBOX.touch()
    lab.start(f"MailProg={mailer}", berth=berth)
    host = lab.add_guarded_host(name)
    serve_ssh(lab, host)
    return host


def record(lab: Lab, user: str = "alice") -> list[str]:
    """Access, strikes and offences."""
    rows = [line.split() for line in lab.head.run("berth guard list").splitlines()]
    return next((row[1:4] for row in rows if row[0] == user), [])


def test_a_user_who_burns_cpu_is_told_then_locked_out_then_restored(lab: Lab) -> None:
    login1 = start_site(lab, f"{GUARD} GuardStrikes=2")
    bob = Terminal(lab, login1, "bob")
    bob.run("while sleep 1; do date >>diary; done &")
    alice = Terminal(lab, login1, "alice")
    alice.run("tail -f /dev/null &")

    alice.type(f"{BURN}\n")
    notice = alice.read_through(STAKES)
    for part in f"stopped 1 of your processes on login1:\n    {BURN}\n", "against a limit of 0.05", f"--wrap='{BURN}'":
        expect_in(part, notice)
    expect_in("tail -f /dev/null", alice.run("jobs -r"))
    assert not has_process("alice", "sha256sum")
    eventually(True, lambda: "You have 1 strike" in MAILBOX.read_text())
    expect_in("To: alice\nSubject: lab: your processes on login1 were stopped\nBerth stopped", MAILBOX.read_text())
    eventually(True, lambda: "You have 1 strike" in Terminal(lab, login1, "alice").greeting)
    expect_in("It is a strike until", alice.run("berth guard"))
    eventually(False, lambda: "strike" in Terminal(lab, login1, "alice").greeting)

    # The line that she was given runs it as a job, once it asks for no more than these small nodes have.
    suggested = next(line.strip() for line in notice.splitlines() if line.strip().startswith("sbatch "))
    job = login1.run(suggested.replace("--mem=1G", "--parsable"), "alice")
    eventually(True, lambda: has_process("alice", "sha256sum"))
    login1.run(f"scancel {job}", "alice")

    alice.type(f"{BURN}\n")
    alice.read_through("until an admin runs `berth guard restore alice`")
    expect(record(lab), ["revoked", "2", "2"])
    lab.head.refuses(ssh(login1, "true"), "has revoked alice's access to this cluster", "alice")
    login1.refuses("sbatch --wrap true", "their heavy work there was stopped 2 times", "alice")
    login1.refuses("berth guard restore alice", "only an admin", "alice")

    lab.head.run("berth guard restore alice")
    eventually(True, lambda: lab.head.start(ssh(login1, "true"), "alice").wait() == 0)
    login1.run("sbatch --wait --wrap true", "alice")

    expect_in("Running", bob.run("jobs"))
    assert "Berth" not in "".join(bob.lines) and "To: bob" not in MAILBOX.read_text()
    expect_in("Your record is clean", bob.run("berth guard"))


def test_short_lived_processes_count_and_the_shell_survives_its_loop(lab: Lab) -> None:
    login1 = start_site(lab, f"{GUARD} GuardStrikes=0")
    alice = Terminal(lab, login1, "alice")
    loop = "while :; do head -c 3000000 /dev/zero | md5sum >/dev/null; done"
    alice.run(f"sh -c '{loop}' &")
    expect_in(f"--time=1:00:00 sh -c '{loop}'", alice.read_through("An admin may revoke"))
    alice.type(f"{loop}\n")
    expect_in("--pty bash", alice.read_through("An admin may revoke"))
    expect_in("42", alice.run("echo $((6 * 7))"))

    # Also in a shell of the user's own. The loop ends, or it would earn every strike unattended.
    alice.run("cp /bin/bash own-shell; exec ./own-shell")
    alice.type(f"for turn in 1 2; do {BURN}; touch went-on; done\n")
    expect_in(f"--time=1:00:00 {BURN}", alice.read_through("An admin may revoke"))
    expect_in("42", alice.run("test -e went-on || echo $((6 * 7))"))


def test_exemptions_go_by_group_and_file_and_never_by_name(lab: Lab) -> None:
    login1 = start_site(lab, f"{GUARD} GuardExemptGroups=ops GuardExemptPrograms=/usr/bin/b2sum")
    lab.head.run("cp /usr/bin/md5sum b2sum; cp /usr/bin/md5sum berth-shepherd", "bob")
    spared = [login1.start("exec md5sum /dev/zero"), login1.start("exec md5sum /dev/zero", "carol"),
              login1.start("exec b2sum /dev/zero", "alice")]
    for impostor in "exec -a /usr/bin/b2sum ./b2sum /dev/zero", "exec ./berth-shepherd /dev/zero":
        login1.run(impostor, "bob", succeeds=False)
    eventually(True, lambda: record(lab, "bob") != [])
    expect([process.poll() for process in spared], [None] * 3)
    expect((record(lab, "alice"), record(lab, "carol")), ([], []))


def test_a_job_on_a_login_node_is_left_alone_and_a_shell_under_salloc_is_not(lab: Lab) -> None:
    lab.start(nodes="NodeName=login1 CPUs=2 RealMemory=1000", berth=GUARD)
    login1 = lab.add_guarded_host("login1")
    job = lab.submit(f"--wrap '{BURN}'")
    login1.run("salloc md5sum /dev/zero", "alice", succeeds=False)
    expect(lab.job(job), "RUNNING")
    eventually(True, lambda: "md5sum /dev/zero" in login1.run("berth guard", "alice"))


def test_memory_is_taken_back_at_once_when_it_runs_short(lab: Lab) -> None:
    login1 = start_site(lab, "LoginNodes=login1 Guard=enforce GuardMemory=100M GuardReserve=1000T")
    hoard = "exec python3 -c 'import time; hoard = bytes(1) * ({} << 20); time.sleep(100)'"
    modest = login1.start(hoard.format(30), "bob")
    login1.run(hoard.format(200), "alice", succeeds=False)
    eventually(True, lambda: "of memory, and the node was about to run out" in MAILBOX.read_text())
    expect(modest.poll(), None)


def test_watching_kills_nothing_and_an_offence_waits_for_the_controller(lab: Lab) -> None:
    login1 = start_site(lab, GUARD.replace("enforce", "watch"))
    eventually(True, (login1.own_files / "spool/roster").exists)
    lab.head.kill("controller")
    login1.run("berth down")
    login1.start("berth up")
    burner = login1.start(f"exec {BURN}", "alice")
    eventually(True, lambda: "would have stopped 1 of alice's processes" in login1.log())
    lab.head.run("berth up")
    eventually(["allowed", "0"], lambda: record(lab)[:2])
    expect((burner.poll(), MAILBOX.read_text()), (None, ""))


def test_a_transfer_node_lets_copies_run_and_stops_computing(lab: Lab) -> None:
    dtn1 = start_site(lab, "TransferNodes=dtn1 Guard=enforce GuardCpus=0.05 GuardWindow=0:02", "dtn1")
    lab.head.run("truncate -s 1T endless", "alice")
    copies = [lab.head.start("exec scp -q dtn1:endless /dev/null", "alice"),
              dtn1.start("exec rsync --checksum endless /tmp", "alice")]
    eventually(True, lambda: has_process("alice", "sftp-server") and has_process("alice", "rsync"))
    lab.head.run(ssh(dtn1, BURN), "alice", succeeds=False)
    expect([copy.poll() for copy in copies], [None, None])
    eventually(True, lambda: f"stopped 1 of your processes on dtn1:\n    {BURN}" in MAILBOX.read_text())
