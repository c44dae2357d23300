"""Jobs across hosts, and what they survive."""

import subprocess
import time

from lab import HOME, PATIENCE, UNTIL_STOPPED, Lab, eventually, expect, expect_in

# Numbers its lines until it is told to stop, and then says how many there were.
COUNTER = "sh -c 'i=0; until test -e stop; do echo $((i += 1)); sleep 0.02; done; echo $i >count.$SLURMD_NODENAME'"


def first_line(process: "subprocess.Popen[str]") -> str:
    assert process.stdout
    return process.stdout.readline()


def expect_all_lines(srun: "subprocess.Popen[str]", first: str, nodes: list[str]) -> None:
    """Of a labelled srun of COUNTER, one task to a node."""
    (HOME / "stop").touch()
    expect(srun.wait(PATIENCE), 0)
    assert srun.stdout
    lines = (first + srun.stdout.read()).splitlines()
    for rank, node in enumerate(nodes):
        count = int((HOME / f"count.{node}").read_text())
        expect([line for line in lines if line.startswith(f"{rank}: ")], [f"{rank}: {i + 1}" for i in range(count)])


def is_alive(marker: str) -> bool:
    return subprocess.run(["pgrep", "-u", "alice", "-fx", marker], capture_output=True).returncode == 0


def test_a_short_cut_under_srun_loses_no_output(lab: Lab) -> None:
    lab.start()
    srun = lab.login.start(f"srun -Q -l -N2 {COUNTER}", "alice")
    first = first_line(srun)
    lab.c2.unplug()
    # Until both ends have given the connection up, so that the stream must be resumed on another.
    for host, peer in (lab.login, lab.c2), (lab.c2, lab.login):
        eventually("", lambda: host.run(f"ss -Htn state established dst {peer.address}"))
    lab.c2.plug_in()
    expect_all_lines(srun, first, ["c1", "c2"])


def test_a_cut_off_node_goes_down_and_comes_back_clean(lab: Lab) -> None:
    lab.start("SlurmdTimeout=6 ReturnToService=1")
    lost = lab.submit("-w c2 --no-requeue --wrap 'setsid sleep 1001 & sleep 1002'")
    requeued = lab.submit("-w c2 --wrap 'pgrep -fx \"sleep 100[123]\" >>stale; echo >>runs; sleep 1003'")
    eventually(True, lambda: is_alive("sleep 1001") and is_alive("sleep 1003"))
    (HOME / "stale").unlink()

    lab.c2.unplug()
    eventually("down*: Not responding", lambda: lab.node("c2", "%T: %E"))
    expect((lab.job(lost), lab.job(requeued)), ("NODE_FAIL", "PENDING"))
    expect_in("c2 stopped responding", lab.login.run(f"berth why {lost}", "alice"))
    assert is_alive("sleep 1001")
    lab.login.run("sbatch --wait --wrap true", "alice")

    lab.c2.plug_in()
    eventually("\n\n", (HOME / "runs").read_text)
    expect((HOME / "stale").read_text(), "")
    expect(lab.job(requeued), "RUNNING")


def test_each_daemon_restarts_under_running_jobs(lab: Lab) -> None:
    lab.start()
    batch = lab.submit(f"-N2 {UNTIL_STOPPED}")
    srun = lab.login.start(f"srun -Q -l -N2 {COUNTER}", "alice")
    first = first_line(srun)
    for host, daemon in (lab.head, "controller"), (lab.c1, "agent"), (lab.login, "agent"), (lab.head, "agent"):
        host.kill(daemon)
        time.sleep(0.2)
        host.run("berth up")
    lab.c2.run("berth down; berth up")
    expect_all_lines(srun, first, ["c1", "c2"])
    eventually("COMPLETED", lambda: lab.job(batch))
    expect((HOME / "runs").read_text(), "\n")


def test_the_mpi_job_runs_across_two_hosts(lab: Lab) -> None:
    lab.start()
    login = ". /usr/share/lmod/lmod/init/bash; module use /run/examples/modules"
    lab.login.run(f"""{login}; cp /run/examples/monash-m3/{{job.sh,program.c}} .
                      (module load openmpi; mpicc -o program program.c)""", "alice")
    job = lab.login.run(f"{login}; sbatch --parsable --wait job.sh", "alice")
    by_srun = lab.login.run(f"{login}; module load openmpi; srun -Q --mpi=pmix -n4 --ntasks-per-node=2 ./program", "alice")
    for output in (HOME / f"output.{job}").read_text(), by_srun:
        for rank, node in enumerate(["c1", "c1", "c2", "c2"]):
            expect_in(f"rank {rank} of 4 on {node}", output)
    expect(lab.head.run(f"sacct -nXP -j {job} -o User,State,NodeList"), "alice|COMPLETED|c[1-2]")


def test_a_node_may_differ_from_its_host_in_name_and_address(lab: Lab) -> None:
    lab.start(f"SlurmctldAddr={lab.head.address} SlurmctldPort=7001 SlurmdPort=7002",
              nodes=f"""NodeName=DEFAULT RealMemory=400
                        NodeName=a[1-2] NodeHostname=c1.example.org NodeAddr={lab.c1.address}
                        NodeName=b NodeHostname=c2
                        NodeName=head""")
    output = lab.login.run("srun -Q -N4 sh -c 'echo $SLURMD_NODENAME@$(hostname)' | sort", "alice")
    expect(output.split(), ["a1@c1", "a2@c1", "b@c2", "head@head"])
