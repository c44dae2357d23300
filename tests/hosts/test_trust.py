"""Who is let in, and who is not."""

import re
import shutil
import time
from pathlib import Path
from ssl import TLSVersion

from lab import Host, Lab, eventually, expect, expect_in
from wire import AGENT_PORT, CONTROLLER_PORT, SERVE, attach_as, call, is_refusal, knock, script_usage


def credentials(host: Host) -> Path:
    return host.own_files / "trust/host.pem"


def states(lab: Lab) -> dict[str, str]:
    rows = [re.split(r"  +", line) for line in lab.head.run("berth hosts").splitlines()[1:]]
    return {row[0]: row[1] for row in rows}


def test_a_token_works_once_for_its_own_host_and_in_time(lab: Lab) -> None:
    lab.configure()
    lab.found()
    both = lab.head.run("berth invite 'c[1-2]'")
    brief = lab.head.run("berth invite --valid-for 0:01 login")
    withdrawn = lab.head.run("berth invite login")
    lab.login.refuses("berth join", "the token is for c2, and this is login", given=both)
    lab.login.refuses("berth join", "not one that this cluster has given", given=both.replace(",c1,", ",login,"))
    lab.c1.refuses("berth join", "the token is damaged", given=both.splitlines()[0][:-3])
    lab.c1.run("berth join", given=both)
    time.sleep(1)
    lab.login.refuses("berth join", "the token has expired", given=brief)
    lab.head.run("berth revoke login")
    lab.login.refuses("berth join", "not one that this cluster has given", given=withdrawn)

    lab.head.kill("controller")
    lab.head.run("berth up")
    lab.c1.refuses("berth join", "the token has been used", given=both)
    lab.c2.run("berth join", given=both)
    eventually({"c1": "connected", "c2": "connected", "head": "connected"}, lambda: states(lab))

    secret = both[-32:]
    for path in Path("/run/disks").glob("*/berth/**/*"):
        if path.is_file():
            assert secret.encode() not in path.read_bytes(), f"{path} has a token's secret"
            assert path.suffix != ".pem" or path.stat().st_mode & 0o777 == 0o600, f"others can read {path}"


def test_another_authoritys_tokens_and_certificates_are_refused(lab: Lab) -> None:
    lab.configure()
    lab.found()
    lab.join(lab.c1)
    token = lab.head.run("berth invite c2")
    lab.head.run("berth down; rm -r /var/lib/berth")
    lab.found()

    lab.c2.refuses("berth join", "its certificate is from another authority", given=token)
    eventually(True, lambda: "its certificate is from another authority" in lab.c1.log())
    expect_in("no connection", call(lab.head, CONTROLLER_PORT, SERVE, credentials(lab.c1)))
    expect(states(lab), {"c1": "not joined", "c2": "not joined", "head": "connected"})


def test_a_host_without_a_certificate_is_refused(lab: Lab) -> None:
    lab.start()
    request = knock("alice", script_usage(lab.submit("-w c1 --wrap 'sleep 100'"), "c1"))
    expect_in("may only join", call(lab.head, CONTROLLER_PORT, SERVE))
    expect_in("only a host with a certificate", call(lab.c1, AGENT_PORT, request))

    eventually("", lambda: call(lab.c1, AGENT_PORT, request, credentials(lab.login)))
    expect_in("PROTOCOL_VERSION", call(lab.c1, AGENT_PORT, request, credentials(lab.login), TLSVersion.TLSv1_2))


def test_only_a_jobs_owner_and_an_admin_hosts_root_may_attach(lab: Lab) -> None:
    lab.start()
    attach = script_usage(lab.submit("-w c1 --wrap 'sleep 100'"), "c1")
    for user, host in ("alice", lab.login), ("alice", lab.c1), ("root", lab.head):
        eventually(False, lambda: is_refusal(attach_as(user, host, attach)))
    for user, host in ("bob", lab.login), ("bob", lab.c1), ("bob", lab.head):
        assert is_refusal(attach_as(user, host, attach)), f"{user} attached from {host.name}"
    expect_in("login may not speak for root", attach_as("root", lab.login, attach))


def test_only_an_admin_host_speaks_for_root(lab: Lab) -> None:
    lab.start()
    for command in "berth invite c3", "berth revoke c1", "scontrol reconfigure", "sbatch --wrap true":
        lab.login.refuses(command, "may not speak for root")
    lab.head.refuses("berth invite c3", "only root", user="alice")
    lab.c1.refuses("scontrol update NodeName=c2 State=DRAIN Reason=spite", "only its own nodes")

    lab.join(lab.login, "--admin")
    lab.login.run("scontrol reconfigure; berth revoke c1")
    lab.login.refuses("berth revoke head", "the controller's own host")


def test_a_revoked_host_is_cut_off_everywhere(lab: Lab) -> None:
    lab.start()
    job = lab.submit("-w c1 --wrap 'sleep 100'")
    request = knock("alice", script_usage(job, "c1"))
    srun = lab.login.start("srun -Q -w c1 sh -c 'echo started; sleep 100'", "alice")
    assert srun.stdout and srun.stdout.readline() == "started\n"

    def links_from_login() -> int:
        return len(lab.c1.run(f"ss -Htn state established dst {lab.login.address}").splitlines())

    expect(links_from_login(), 1)
    shutil.copy(credentials(lab.login), "/run/stolen.pem")
    lab.head.run("berth revoke login")
    eventually(0, links_from_login)
    expect(states(lab)["login"], "revoked")
    lab.login.refuses("squeue", "login has been revoked", user="alice")

    # It stays revoked through restarts, on a host that cannot ask, and after its name is in use again.
    lab.join(lab.login)
    lab.head.kill("controller")
    lab.c1.kill("agent")
    lab.c1.start("berth up")
    eventually(True, lambda: "login has been revoked" in call(lab.c1, AGENT_PORT, request, Path("/run/stolen.pem")))
    expect(call(lab.c1, AGENT_PORT, request, credentials(lab.login)), "")
    lab.head.run("berth up")
    expect_in("login has been revoked", call(lab.head, CONTROLLER_PORT, SERVE, Path("/run/stolen.pem")))
    srun.kill()


def test_certificates_renew_themselves(lab: Lab) -> None:
    lab.start("SlurmdTimeout=7 ReturnToService=1", berth="CertificateLifetime=0:10")
    lab.c2.run("berth down")
    shutil.copy(credentials(lab.login), "/run/first.pem")
    time.sleep(11)

    expect_in("no connection", call(lab.head, CONTROLLER_PORT, SERVE, Path("/run/first.pem")))
    lab.head.kill("controller")
    lab.head.run("berth up")
    for host in lab.login, lab.head:
        expect(host.run("srun -Q -w c1 hostname", "alice"), "c1")

    expect(states(lab)["c2"], "expired")
    lab.c2.refuses("berth up", "the certificate of c2 expired")
    lab.join(lab.c2)
    eventually("idle", lambda: lab.node("c2"))
