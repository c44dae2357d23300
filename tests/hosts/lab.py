"""Four hosts on one switch: head, login, c1 and c2. They share /home, and each has its own /var/lib, /tmp and /dev/shm.

A test may add login1 and dtn1, which also have their own processes, for a guard to watch, or spare for a standby.
"""

import os
import signal
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
USERS = {"root": 0, "alice": 5001, "bob": 5002, "carol": 5003}
ADDRESSES = {"head": "10.9.0.1", "login": "10.9.0.2", "c1": "10.9.0.3", "c2": "10.9.0.4",
             "login1": "10.9.0.5", "dtn1": "10.9.0.6", "spare": "10.9.0.7"}
NAMESPACES = ["--net", "--uts", "--mount", "--ipc"]
UNSHARE = ["unshare", *NAMESPACES, "--pid", "--fork", "--kill-child", "--mount-proc"]  # For a whole lab.
PATIENCE = 40
HOME = Path("/home/alice")
UNTIL_STOPPED = "--wrap 'echo >>runs; until test -e stop; do sleep 0.05; done'"

# The hosts have this machine's processors, which may be as few as two.
SLURM_CONF = """
ClusterName=lab
SlurmctldHost=head
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
DefMemPerCPU=200
KillWait=2
PartitionName=main Nodes=ALL Default=YES
"""
NODES = "NodeName=c[1-2] CPUs=2 RealMemory=1000 Features=skylake"


def shell(script: str) -> None:
    subprocess.run(["bash", "-euc", script], check=True)


def eventually(expected: object, observe: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while (seen := observe()) != expected:
        assert time.monotonic() < deadline, f"expected {expected!r}, but it stays {seen!r}"
        time.sleep(0.1)


def expect(seen: object, expected: object) -> None:
    assert seen == expected, f"expected {expected!r}, but got {seen!r}"


def expect_in(part: str, text: str) -> None:
    assert part in text, f"expected {part!r} in {text!r}"


class Host:
    def __init__(self, name: str, has_own_processes: bool = False) -> None:
        self.name = name
        self.address = ADDRESSES[name]
        self.disk = Path("/run/disks", name)  # Its /var/lib.
        self.state = self.disk / "berth"
        self.own_files = self.state / "hosts" / name
        self.disk.mkdir(parents=True)
        own_processes = ["--pid", "--fork", "--mount-proc"] if has_own_processes else []
        self.holder = subprocess.Popen(["unshare", *NAMESPACES, *own_processes, "bash", "-c", "echo; sleep 3600 & wait"],
                                       stdout=subprocess.PIPE)
        self.entrance = ["nsenter", "-t", str(self.holder.pid), *NAMESPACES]
        if has_own_processes:
            self.entrance.append(f"--pid=/proc/{self.holder.pid}/ns/pid_for_children")
        assert self.holder.stdout and self.holder.stdout.readline()
        shell(f"ip link add to-{name} up master switch type veth peer eth0 netns {self.holder.pid}")
        self.run(f"""hostname {name}; ip link set lo up; ip link set eth0 up; ip addr add {self.address}/24 dev eth0
                     mount --bind {self.disk} /var/lib; mount -t tmpfs tmpfs /tmp; mount -t tmpfs tmpfs /dev/shm""")

    def start(self, script: str, user: str = "root") -> "subprocess.Popen[str]":
        """Runs it in the user's home, with its two outputs on one pipe."""
        home = f"/home/{user}"
        environment = {"PATH": "/run/build/bin:/usr/sbin:/usr/bin:/sbin:/bin", "HOME": home, "USER": user}
        return subprocess.Popen([*self.entrance, "setpriv", "--reuid", user, "--regid", user, "--init-groups",
                                 "bash", "-ec", f"cd {home}\n{script}"],
                                env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                                text=True)

    def run(self, script: str, user: str = "root", given: str = "", succeeds: bool = True) -> str:
        process = self.start(script, user)
        output = process.communicate(given, timeout=PATIENCE)[0].strip()
        assert (process.returncode == 0) == succeeds, f"{user}@{self.name}: {script}: status {process.returncode}\n{output}"
        return output

    def refuses(self, script: str, reason: str, user: str = "root", given: str = "") -> None:
        expect_in(reason, self.run(script, user, given, succeeds=False))

    def unplug(self) -> None:
        """Its packets vanish, and neither end is told."""
        shell(f"ip link set to-{self.name} nomaster")

    def plug_in(self) -> None:
        shell(f"ip link set to-{self.name} master switch")

    def kill(self, daemon: str, how: signal.Signals = signal.SIGKILL) -> None:
        os.kill(int((self.state / f"{daemon}.pid").read_text()), how)

    def log(self, daemon: str = "agent") -> str:
        return (self.state / f"{daemon}.log").read_text()


class Lab:
    """Must be made in namespaces of its own, as their first process."""

    def __init__(self, build: Path) -> None:
        assert os.getpid() == 1
        self.etc = Path("/run/etc")
        self.prepare(build)
        self.hosts = self.head, self.login, self.c1, self.c2 = [Host(name) for name in ("head", "login", "c1", "c2")]

    def prepare(self, build: Path) -> None:
        # The users may be unable to reach the build where it lies, and it may lie in a folder that is about to be covered.
        shell(f"""
            mount -t tmpfs -o mode=755 tmpfs /run
            mkdir /run/{{build,examples,support,etc,dev}}
            mount --bind '{build}' /run/build
            mount --bind '{SOURCE}/examples' /run/examples
            mount --bind '{SOURCE}/tests/support' /run/support
            mount -t tmpfs -o mode=755 tmpfs /run/dev
            cp -a /dev/{{null,zero,full,random,urandom,tty,fd,stdin,stdout,stderr}} /run/dev
            mkdir /run/dev/{{shm,pts}}
            mount -t devpts -o newinstance,ptmxmode=666 devpts /run/dev/pts
            ln -s pts/ptmx /run/dev
            mount --rbind /run/dev /dev
            mount -t tmpfs -o mode=755 tmpfs /home
            ip link set lo up
            # Without an address of its own it takes its lowest port's, and a new host could cut the others off from it.
            ip link add switch address 02:00:00:00:00:fe up type bridge
            ip addr add 10.9.0.254/24 dev switch""")
        others = [(user, uid) for user, uid in USERS.items() if uid != 0]
        self.cover("passwd", "root:x:0:0::/home/root:/bin/bash", "sshd:x:100:65534::/run/sshd:/usr/sbin/nologin",
                   "nobody:x:65534:65534::/:/usr/sbin/nologin",
                   *(f"{u}:x:{n}:{n}::/home/{u}:/bin/bash" for u, n in others))
        self.cover("group", *(f"{user}:x:{uid}:" for user, uid in USERS.items()), "ops:x:5100:carol")
        self.cover("hosts", "127.0.0.1 localhost", *(f"{address} {name}" for name, address in ADDRESSES.items()))
        self.cover("nsswitch.conf", "passwd: files", "shadow: files", "group: files", "hosts: files")
        for user in USERS:
            shell(f"install -d -o {user} -g {user} /home/{user}")

    def cover(self, name: str, *lines: str) -> None:
        (self.etc / name).write_text("\n".join(lines) + "\n")
        shell(f"mount --bind {self.etc / name} /etc/{name}")

    def add_guarded_host(self, name: str) -> Host:
        self.hosts.append(Host(name, has_own_processes=True))
        self.join(self.hosts[-1])
        return self.hosts[-1]

    def configure(self, slurm: str = "", nodes: str = NODES, **others: str) -> None:
        """Only head has the files. `others` are those beside slurm.conf, by their stems."""
        for stem, text in {"slurm": f"{SLURM_CONF}\n{nodes}\n{slurm}", **others}.items():
            (self.head.disk / f"{stem}.conf").write_text(text + "\n")

    def found(self) -> None:
        self.head.run("berth init --config /var/lib/slurm.conf")

    def join(self, host: Host, options: str = "") -> None:
        expect_in("has joined", host.run("berth join", given=self.head.run(f"berth invite {options} {host.name}")))

    def start(self, slurm: str = "", nodes: str = NODES, **others: str) -> None:
        """Returns when every host has joined."""
        self.configure(slurm, nodes, **others)
        self.found()
        for host in self.login, self.c1, self.c2:
            self.join(host)

    def node(self, name: str, fields: str = "%T") -> str:
        return self.head.run(f"sinfo -h -N -n {name} -o '{fields}'")

    def job(self, job: str, fields: str = "%T") -> str:
        return self.head.run(f"squeue -h -t all -j {job} -o '{fields}'")

    def submit(self, options: str, user: str = "alice") -> str:
        """Returns the job's id once it runs."""
        job = self.login.run(f"sbatch --parsable {options}", user)
        eventually("RUNNING", lambda: self.job(job))
        return job

    def logs(self) -> str:
        return "\n".join(f"--- {path}\n{path.read_text()}" for path in sorted(Path("/run/disks").glob("*/berth/*.log")))

    def close(self) -> None:
        """Cgroups outlast the namespaces, so the shepherds get time to remove theirs."""
        for host in self.hosts:
            host.plug_in()
        with suppress(AssertionError):
            self.head.run("timeout 10 berth down --cancel")
        for host in self.hosts:
            host.run("berth down")
        deadline = time.monotonic() + 5
        while time.monotonic() < deadline and subprocess.run(["pgrep", "-r", "RSD", "berth-shepherd"],
                                                             capture_output=True).returncode == 0:
            time.sleep(0.05)
