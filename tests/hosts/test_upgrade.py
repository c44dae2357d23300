"""Hosts take a new build one at a time, under running jobs. BERTH_EARLIER names the build that they start with."""

import os
import subprocess
from collections import Counter

from lab import HOME, Host, Lab, eventually, expect
from standby import STORE, Database, add_standby
from test_jobs import COUNTER, expect_all_lines, first_line
from test_storm import stream

JOBS_PER_TURN = 20


def install(host: Host, build: str) -> None:
    """As dpkg does, it leaves the programs that are running with their files."""
    host.run(f"cp -a --remove-destination /run/{build}/bin/. /run/build/bin")


def give_earlier_build(host: Host) -> None:
    host.run(f"""mkdir -p /run/{{earlier,later}}
                 mount --bind '{os.environ.get("BERTH_EARLIER", "/run/build")}' /run/earlier
                 mount --bind /run/build /run/later
                 mount -t tmpfs -o mode=755 tmpfs /run/build""")
    install(host, "earlier")


def drain(lab: Lab, submitter: "subprocess.Popen[str]") -> None:
    expect((submitter.communicate()[0], submitter.returncode), ("", 0))
    eventually("", lambda: lab.login.run("squeue -h -t PD,R,CG -n wrap"))


def upgrade_in_turn(lab: Lab, hosts: list[Host]) -> None:
    batch = lab.submit("-N2 -J long --wrap 'echo >>runs; until test -e finish; do sleep 0.05; done'")
    srun = lab.login.start(f"srun -Q -l -N2 --jobid={batch} --overlap {COUNTER}", "alice")
    first = first_line(srun)
    done = 0
    for host in hosts:
        # Its daemons work with the new commands and shepherds for a while, and are then restarted amid submissions.
        install(host, "later")
        drain(lab, stream(lab, done, JOBS_PER_TURN))
        submitter = stream(lab, done + JOBS_PER_TURN, JOBS_PER_TURN)
        host.run("berth down; berth up" if host is not lab.login else "kill $(cat /var/lib/berth/agent.pid); berth up")
        drain(lab, submitter)
        done += 2 * JOBS_PER_TURN
        expect(lab.login.run("srun -Q -N2 hostname | sort", "alice"), "c1\nc2")

    expect_all_lines(srun, first, ["c1", "c2"])
    lab.login.run(f"touch finish; berth wait {batch}", "alice")
    expect(sorted(map(int, (HOME / "ran").read_text().split())), list(range(done)))
    expect((HOME / "runs").read_text(), "\n")
    expect(Counter(lab.login.run("sacct -anXPD -o State").split()), {"COMPLETED": done + len(hosts) + 1})


def test_an_upgrade_may_begin_with_the_controller(lab: Lab) -> None:
    for host in lab.hosts:
        give_earlier_build(host)
    lab.start()
    upgrade_in_turn(lab, [lab.head, lab.c1, lab.login, lab.c2])


def test_an_upgrade_may_end_with_the_controllers(lab: Lab) -> None:
    for host in lab.hosts:
        give_earlier_build(host)
    Database()
    lab.start("SlurmctldHost=spare", berth=STORE)
    spare = add_standby(lab, give_earlier_build)
    upgrade_in_turn(lab, [lab.c2, lab.login, lab.c1, spare, lab.head])
