"""A standby takes over, and no job notices."""

import signal
import time
from collections.abc import Callable

from lab import HOME, UNTIL_STOPPED, Host, Lab, eventually, expect, expect_in
from standby import STORE, Database, leader, let_out, shut_in, start_with_standby
from test_jobs import COUNTER, expect_all_lines, first_line


def survive(lab: Lab, fault: Callable[[], None], mend: Callable[[], None], next_leader: str) -> None:
    batch = lab.submit(f"-N2 {UNTIL_STOPPED}")
    srun = lab.login.start(f"srun -Q -l -N2 {COUNTER}", "alice")
    first = first_line(srun)
    fault()
    later = lab.login.run(f"sbatch --parsable -d afterok:{batch} --wrap 'echo >>runs'", "alice")
    expect(leader(lab), next_leader)
    mend()
    expect_all_lines(srun, first, ["c1", "c2"])
    eventually("COMPLETED", lambda: lab.job(later))
    expect((HOME / "runs").read_text(), "\n\n")
    expect(lab.login.run("sacct -anXP -o State").split(), 3 * ["COMPLETED"])


def stands_by(host: Host) -> None:
    eventually(True, lambda: "standing by while spare" in host.log("controller"))


def test_a_killed_leader_is_replaced_and_comes_back_as_a_standby(lab: Lab) -> None:
    _, spare = start_with_standby(lab)

    def mend() -> None:
        lab.head.run("berth up")
        stands_by(lab.head)

    survive(lab, lambda: lab.head.kill("controller"), mend, "spare")
    spare.run("berth down")
    expect(leader(lab), "head")


def test_a_paused_leader_wakes_to_find_itself_deposed(lab: Lab) -> None:
    start_with_standby(lab)

    def mend() -> None:
        lab.head.kill("controller", signal.SIGCONT)
        stands_by(lab.head)

    survive(lab, lambda: lab.head.kill("controller", signal.SIGSTOP), mend, "spare")


def test_a_leader_that_is_cut_off_steps_down(lab: Lab) -> None:
    start_with_standby(lab)

    def mend() -> None:
        eventually(True, lambda: "giving up the lead" in lab.head.log("controller"))
        lab.head.plug_in()
        stands_by(lab.head)

    survive(lab, lab.head.unplug, mend, "spare")


def test_a_leader_that_reaches_only_the_database_makes_way(lab: Lab) -> None:
    start_with_standby(lab)

    def mend() -> None:
        let_out(lab.head)
        stands_by(lab.head)

    survive(lab, lambda: shut_in(lab.head), mend, "spare")


def test_a_leader_of_idle_hosts_stays(lab: Lab) -> None:
    start_with_standby(lab)
    time.sleep(7)  # Longer than a leader bears to hear nothing, and than lies between reports without a standby.
    expect(leader(lab), "head")
    expect(lab.head.log("controller").count("taking the lead"), 1)


def test_a_leader_that_hears_no_host_stays_if_none_stands_by(lab: Lab) -> None:
    _, spare = start_with_standby(lab, "SlurmdTimeout=8")
    spare.run("berth down")
    shut_in(lab.head)
    eventually("down*", lambda: lab.head.run("sinfo -h -n c1 -o %t"))
    expect(lab.head.log("controller").count("taking the lead"), 1)


def test_one_controller_outlasts_a_crash_of_its_database(lab: Lab) -> None:
    database = Database()
    lab.start(berth=STORE)

    def fault() -> None:
        database.kill()
        eventually(True, lambda: "giving up the lead" in lab.head.log("controller"))
        database.start()

    survive(lab, fault, lambda: None, "head")


def test_a_new_leader_keeps_the_hosts_and_takes_more(lab: Lab) -> None:
    _, spare = start_with_standby(lab, "SlurmdTimeout=6")
    lab.head.run("berth revoke c2")
    lab.head.kill("controller")
    expect(leader(lab), "spare")
    lab.c2.refuses("sinfo", "c2 has been revoked")
    expect_in("has joined", lab.c2.run("berth join", given=spare.run("berth invite c2")))
    eventually("idle", lambda: lab.node("c1"))


def test_an_agent_obeys_no_leader_of_an_earlier_epoch(lab: Lab) -> None:
    Database()
    lab.start(berth=STORE)
    epoch = lab.c1.own_files / "spool/epoch"
    lab.c1.run("berth down")
    epoch.write_text(str(int(epoch.read_text()) + 1))
    lab.c1.refuses("berth up", "another has taken the lead")
    lab.head.run("berth down; berth up")
    lab.c1.run("berth up")
    expect(lab.login.run("srun -Q -w c1 hostname", "alice"), "c1")


def test_a_host_that_no_agent_would_call_cannot_stand_by(lab: Lab) -> None:
    Database()
    lab.configure(berth=STORE)
    lab.found()
    for name in "slurm.conf", "berth.conf":
        (lab.c1.disk / name).write_text((lab.head.disk / name).read_text())
    lab.c1.refuses("berth init --config /var/lib/slurm.conf", "add the line SlurmctldHost=c1")
