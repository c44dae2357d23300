"""What an agent finds out about its own host."""

import os
import stat
from pathlib import Path

from lab import Host, Lab, eventually, expect, expect_in

QUICK = "SlurmdTimeout=7 ReturnToService=1"  # Agents then look every two seconds.


def install_nvml(host: Host) -> None:
    host.run("""mount -t tmpfs tmpfs /var/cache
                ldconfig -X -C /tmp/ld.so.cache /run/build/tests/fake-nvml
                mount --bind /tmp/ld.so.cache /etc/ld.so.cache""")


def test_a_node_that_lacks_a_path_or_hangs_on_it_is_drained_until_it_is_back(lab: Lab) -> None:
    (lab.c1.disk / "scratch").mkdir()
    lab.start(QUICK, berth="RequiredPaths=/home,/var/lib/scratch")
    eventually("drained: Required path /var/lib/scratch: No such file or directory", lambda: lab.node("c2", "%T: %E"))
    eventually("idle", lambda: lab.node("c1"))
    job = lab.login.run("sbatch --parsable -w c2 --wrap 'sleep 100'", "alice")
    expect(lab.job(job), "PENDING")
    (lab.c2.disk / "scratch").mkdir()
    eventually("RUNNING", lambda: lab.job(job))

    # Opening a FIFO waits for a writer, as opening a folder waits for its server.
    (lab.c2.disk / "scratch").rmdir()
    os.mkfifo(lab.c2.disk / "scratch")
    eventually("draining: Required path /var/lib/scratch hangs", lambda: lab.node("c2", "%T: %E"))
    lab.c2.run(f"scancel {job}", "alice")
    eventually("CANCELLED", lambda: lab.job(job))
    lab.c2.run("rm /var/lib/scratch; mkdir /var/lib/scratch")
    eventually("idle", lambda: lab.node("c2"))


def test_a_node_with_less_than_it_claims_is_drained(lab: Lab) -> None:
    lab.start(nodes="NodeName=c1 CPUs=60000\nNodeName=c2 RealMemory=900000000")
    eventually("drained: Low socket*core*thread count", lambda: lab.node("c1", "%T: %E").split(" (")[0])
    eventually("drained: Low RealMemory", lambda: lab.node("c2", "%T: %E").split(" (")[0])

    lab.configure(nodes=lab.c1.run("berth hardware") + "\n" + lab.c2.run("berth hardware"))
    lab.head.run("scontrol reconfigure")
    eventually("idle\nidle", lambda: lab.node("c[1-2]"))


def test_gpus_are_found_offered_and_fenced(lab: Lab) -> None:
    install_nvml(lab.c1)
    lab.start(QUICK, nodes="NodeName=c1 CPUs=2 RealMemory=1000 Gres=gpu:V100:2\nNodeName=c2 RealMemory=1000",
              gres="AutoDetect=nvml", cgroup="ConstrainDevices=yes")
    eventually("gres/gpu:V100 count reported lower than configured (0 < 2): NVML: Driver Not Loaded",
               lambda: lab.node("c1", "%E"))

    for minor in range(2):
        # No driver has this number, so opening fails either way, but for different reasons.
        os.mknod(f"/dev/nvidia{minor}", stat.S_IFCHR, os.makedev(60, minor))
        os.chmod(f"/dev/nvidia{minor}", 0o666)
    (lab.c1.disk / "fake-gpus").write_text("1 Tesla V100-SXM2-16GB\n0 Tesla V100-SXM2-16GB\n")
    eventually("idle", lambda: lab.node("c1"))
    lab.login.run("sbatch --wait -C V100-16G --gres=gpu:1 -o out --wrap 'hostname; cat /dev/nvidia[01] || true'", "alice")
    output = Path("/home/alice/out").read_text()
    expect_in("c1\n", output)
    expect_in("/dev/nvidia1: No such device", output)
    if "not enforced" not in lab.c1.log() and "no cgroup" not in lab.c1.log():
        expect_in("/dev/nvidia0: Operation not permitted", output)

    lab.c1.run("""export BERTH_STATE_DIR=/var/lib/alone; berth up
                  test "$(sinfo -h -o %G)" = gpu:V100:2; sbatch --wait -C V100 --gpus=2 --wrap true; berth down""")


def test_the_health_check_runs_first_and_then_by_the_clock(lab: Lab) -> None:
    check = Path("/home/check")
    check.write_text("""#!/bin/sh
        echo "$SLURMD_NODENAME $(id -un)" >>/var/lib/checks
        test -e /var/lib/sick || exit 0
        scontrol update NodeName=$SLURMD_NODENAME State=DRAIN Reason=sick
        echo "it is sick"; exit 3""")
    check.chmod(0o755)
    (lab.c2.disk / "sick").touch()
    lab.configure(f"HealthCheckProgram={check} HealthCheckInterval=1 HealthCheckNodeState=IDLE")
    lab.found()
    lab.join(lab.login)
    job = lab.login.run("sbatch --parsable --wrap 'sleep 100'", "alice")
    lab.join(lab.c2)
    eventually("drained: sick", lambda: lab.node("c2", "%T: %E"))
    eventually(True, lambda: "HealthCheckProgram on c2 ended with status 3: it is sick" in lab.c2.log())
    expect(lab.job(job), "PENDING")

    def checks(host: Host) -> list[str]:
        return (host.disk / "checks").read_text().splitlines()

    lab.join(lab.c1)
    eventually("RUNNING", lambda: lab.job(job))
    while_busy = len(checks(lab.c1)) + 1  # One may have begun already.
    ticks = len(checks(lab.c2))
    eventually(True, lambda: len(checks(lab.c2)) >= ticks + 3)
    assert len(checks(lab.c1)) <= while_busy
    expect(set(checks(lab.c1)), {"c1 root"})
    assert not (lab.login.disk / "checks").exists()
