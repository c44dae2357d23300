"""A stream of jobs while daemons and the database are killed at random. BERTH_STORM=JOBS,KILLS sets its size."""

import os
import random
import subprocess
import time
from collections import Counter
from pathlib import Path

from lab import HOME, Host, Lab, eventually, expect
from standby import Database, start_with_standby

JOBS, KILLS = map(int, os.environ.get("BERTH_STORM", "600,8").split(","))
SPARE_SHEPHERDS = 2


def stream(lab: Lab, first: int, count: int) -> "subprocess.Popen[str]":
    """Each job leaves a process behind, for its shepherd to clear away."""
    job = "echo {} >>ran; setsid sleep 500 &"
    return lab.login.start(f"seq {first} {first + count - 1} | xargs -P4 -I{{}} sbatch -Q -o /dev/null --wrap '{job}'", "alice")


def drain(lab: Lab, submitter: "subprocess.Popen[str]") -> None:
    expect((submitter.communicate()[0], submitter.returncode), ("", 0))
    expect(lab.login.start("berth wait --all", "alice").wait(), 0)


def kill_one(lab: Lab, database: Database, controllers: list[Host], chance: random.Random) -> str:
    victim = chance.choice(["controller", "agent", "database"])
    host = chance.choice(controllers if victim == "controller" else lab.hosts)
    if victim == "database":
        database.kill()
    else:
        host.kill(victim)
    # Now and then for longer than a lease, so that the lead passes.
    time.sleep(4 if chance.random() < 0.1 else chance.uniform(0, 0.2))
    if victim == "database":
        database.start()
    host.run("berth up")
    return victim


def footprints(daemons: list[Path]) -> list[tuple[int, int]]:
    """The descriptors and the kibibytes of each."""
    found = []
    for process in (Path("/proc", file.read_text().strip()) for file in daemons):
        status = dict(line.split(":") for line in (process / "status").read_text().splitlines() if line.startswith("Rss"))
        found.append((len(list((process / "fd").iterdir())), int(status["RssAnon"].split()[0])))
    return found


def count_alive(*pattern: str) -> int:
    return int(subprocess.run(["pgrep", "-c", "-r", "RSDT", *pattern], capture_output=True).stdout)


def test_no_job_is_lost_or_run_twice_in_a_storm_of_kills(lab: Lab) -> None:
    database, spare = start_with_standby(lab)
    chance = random.Random(1)
    kills: Counter[str] = Counter()
    for turn in range(KILLS):
        submitter = stream(lab, turn * (JOBS // KILLS), JOBS // KILLS)
        time.sleep(chance.uniform(0, 0.2))
        kills[kill_one(lab, database, [lab.head, spare], chance)] += 1
        expect((submitter.communicate()[0], submitter.returncode), ("", 0))
    expect(lab.login.start("berth wait --all", "alice").wait(), 0)

    # With no more kills, the same daemons do two more runs and must hold no more after the second.
    daemons = [file for host in lab.hosts for file in sorted(host.state.glob("*.pid"))]
    done, after = JOBS // KILLS * KILLS, []
    for _ in range(2):
        drain(lab, stream(lab, done, JOBS // 4))
        done += JOBS // 4
        eventually(2 * SPARE_SHEPHERDS, lambda: count_alive("berth-shepherd"))
        after.append(footprints(daemons))

    expect(sorted(map(int, (HOME / "ran").read_text().split())), list(range(done)))
    expect(Counter(lab.login.run("sacct -anXPD -o State").split()), {"COMPLETED": done})
    expect(count_alive("-u", "alice"), 0)
    cgroups = [name for _, names, _ in os.walk("/sys/fs/cgroup") for name in names]
    for spool in ((host.own_files / "spool").stat() for host in (lab.c1, lab.c2)):
        expect([name for name in cgroups if name.startswith(f"berth-{spool.st_dev:x}-{spool.st_ino:x}.job")], [])
    for daemon, (descriptors, memory), (later_descriptors, later_memory) in zip(daemons, *after):
        assert later_descriptors <= descriptors + 1 and later_memory <= memory + 4096, (daemon, after)
    growth = max(later[1] - earlier[1] for earlier, later in zip(*after))
    print(f"       {done} jobs; kills: {dict(kills)}; no daemon grew by more than {growth} KiB")
