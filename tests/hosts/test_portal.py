"""The portal as a site runs it: on its login host, with TLS, PAM and a proxy, and with jobs on other hosts.

tests/portal has the page itself, in a real browser.
"""

import errno
import json
import socket
import subprocess
from pathlib import Path

from browser import APPS, CERTIFICATE, PORTAL, Browser
from lab import HOME, USERS, Lab, eventually, expect, expect_in, shell
from ssh import has_process

PROXY = "/run/proxy.sock"
# It answers with the head and the length of the body that it got.
ECHO = """
import http.server, json, os, socketserver
class Echo(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.wfile.write(b"HTTP/1.0 200 OK\\r\\n\\r\\n")
        self.wfile.write(json.dumps({"path": self.path, "head": str(self.headers), "bytes": len(body)}).encode())
    do_POST = do_GET
socketserver.UnixStreamServer(os.environ["BERTH_APP_SOCKET"], Echo).serve_forever()
"""
BERTH_CONF = f"""
PortalListen=0.0.0.0:443 PortalUrl=https://{PORTAL} PortalAppsUrl=https://{APPS}
PortalCertificate={CERTIFICATE} PortalKey=/run/portal.key
PortalPamService=portal PortalProxySocket={PROXY} PortalProxyGroup=ops
PortalDisks=%h,/nowhere/%u PortalModules=/run/examples/modules
App=Echo Kind=web Memory=200M Time=10 MaxTime=30 Command="python3 /run/echo.py"
App=Shell Kind=terminal CPUs=2 Memory=200M Time=10 MaxTime=60
App=Guest Kind=vm Memory=200M Image=/nowhere.img
"""


def start_portal(lab: Lab, more: str = "") -> None:
    Path("/run/echo.py").write_text(ECHO)
    shell(f"""openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={PORTAL} -days 1 \\
              -addext subjectAltName=DNS:{PORTAL} -keyout /run/portal.key -out {CERTIFICATE} 2>/dev/null""")
    secret = subprocess.check_output(["openssl", "passwd", "-6", "sesame"], text=True).strip()
    lab.cover("shadow", *(f"{user}:{secret}:19000:0:99999:7:::" for user in USERS))
    lab.start(berth=BERTH_CONF + more)
    lab.login.run(f"""mount --bind {lab.etc}/shadow /etc/shadow; mount -t tmpfs tmpfs /etc/pam.d
                      printf '%s required pam_unix.so nodelay\\n' auth account >/etc/pam.d/portal""")
    eventually(True, (lab.login.own_files / "spool/roster").exists)
    lab.login.run("berth portal --user=alice")


def signed_in(lab: Lab, user: str) -> Browser:
    link, _, ticket = lab.login.run("berth portal", user).partition("#sign-in=")
    expect(link, f"https://{PORTAL}/")
    browser = Browser()
    expect(browser.sign_in({"ticket": ticket}).json["user"], user)
    expect(Browser().sign_in({"ticket": ticket}).status, 401)
    return browser


def launch(browser: Browser, app: str) -> str:
    job: str = browser.ask("POST", f"/apps/{app}/launch")["id"]
    eventually(True, lambda: browser.ask("GET", f"/jobs/{job}")["is_ready"])
    return job


def test_the_portal_signs_in_by_password_or_proxy_and_never_as_root(lab: Lab) -> None:
    start_portal(lab)
    lab.login.refuses("berth portal", "Root and system users cannot")
    lab.login.refuses("berth portal --user=alice", "Only root may", "bob")
    lab.login.refuses("berth portal --stop", "Only whoever started", "bob")
    expect(lab.login.run("ss -Hltnp sport = 443 | grep -o 'pid=[0-9]*' | cut -c5- | xargs ps -o uid= -p"), "65534")
    with socket.create_connection((lab.login.address, 443)) as plain:
        plain.sendall(f"GET / HTTP/1.1\r\nHost: {PORTAL}\r\n\r\n".encode())
        assert not plain.recv(100).startswith(b"HTTP")

    lab.login.run(f"sed '/^bob/s/::$/:1:/' /etc/shadow >{lab.etc}/expired; cat {lab.etc}/expired >/etc/shadow")
    expect(Browser(PROXY).sign_in({}, X_Remote_User="bob").status, 403)
    for user, status in ("root", 401), ("bob", 403), ("nobody-at-all", 401), ("alice", 200):
        expect((user, Browser().sign_in({"user": user, "password": "sesame"}).status), (user, status))
    expect([Browser().sign_in({"user": "alice", "password": "guess"}).status for _ in range(6)], [401] * 5 + [429])
    expect(Browser().sign_in({"user": "ALICE", "password": "sesame"}).status, 429)

    expect(Browser().sign_in({}, X_Remote_User="alice").status, 401)
    expect(Browser(PROXY).sign_in({}, X_Remote_User="root").status, 403)
    shared = Browser(PROXY)
    expect(shared.sign_in({}, X_Remote_User="carol").json["user"], "carol")
    expect([shared.api("GET", "/session", X_Remote_User=user).status for user in ("carol", "alice")], [200, 401])
    expect(lab.login.run(f"stat -c '%a %U %G' {PROXY}"), "660 root ops")


def test_the_portal_refuses_other_sites_and_bounds_each_request(lab: Lab) -> None:
    start_portal(lab)
    alice = signed_in(lab, "alice")
    expect_in("default-src 'none'", alice.api("GET", "/session").headers["Content-Security-Policy"])
    for status, headers in ((401, {"X_Berth_Csrf": ""}), (401, {"Cookie": ""}), (403, {"Origin": f"https://{APPS}"}),
                            (421, {"Host": "evil.test"}), (401, {"Host": APPS}), (413, {"Padding": "x" * 40_000})):
        expect((alice.api("GET", "/jobs", **headers).status, list(headers)), (status, list(headers)))
    body: object
    for status, method, route, body in ((413, "POST", "/jobs", {"script": "x" * 6_000_000}), (405, "PUT", "/jobs", None),
                                        (400, "POST", "/jobs", {"script": 1}), (400, "POST", "/jobs", [1]),
                                        (400, "GET", "/jobs?limit=-1", None), (404, "GET", "/jobs/99", None),
                                        (404, "GET", "/jobs/1/x", None)):
        expect((alice.api(method, route, body).status, route), (status, route))
    expect(alice.send("POST", "/api/v1/jobs", "[" * 1_000_000).status, 400)
    expect(alice.send("POST", "/api/v1/jobs", "1;", Transfer_Encoding="chunked").status, 411)
    expect(Browser().send("POST", "/api/v1/session", " " * 10_000).status, 413)
    expect(alice.send("GET", "/../berth-app.js").status, 404)

    connection = alice.connect()
    head = "".join(f"{name}: {value}\r\n" for name, value in alice.headers.items())
    request = f"GET /nothing HTTP/1.1\r\nHost: {PORTAL}\r\n{head}\r\n".encode()
    eventually(True, lambda: any(connection.send(request) and b" 429 " in connection.recv(1 << 16) for _ in range(300)))
    signed_in(lab, "bob").ask("GET", "/jobs")


def test_a_stopped_portal_takes_no_more_calls_and_several_may_start_the_next(lab: Lab) -> None:
    start_portal(lab)
    door = str(lab.login.own_files / "portal.sock")
    for _ in range(20):
        with socket.socket(socket.AF_UNIX) as stopper, socket.socket(socket.AF_UNIX) as latecomer:
            stopper.connect(door)
            stopper.sendall(b"stop\n")
            expect(stopper.recv(100), b"")
            expect(latecomer.connect_ex(door), errno.ECONNREFUSED)
        expect(lab.login.run("for _ in 1 2 3; do berth portal --user=alice & done; wait").count("https://"), 3)


def test_the_portals_tokens_outlast_it_until_they_are_revoked(lab: Lab) -> None:
    start_portal(lab)
    alice = signed_in(lab, "alice")
    kept, leaked = (alice.ask("POST", "/tokens", {"name": name}) for name in ("kept", "leaked"))
    expect(signed_in(lab, "bob").api("DELETE", f"/tokens/{kept['id']}").status, 404)
    alice.ask("DELETE", f"/tokens/{leaked['id']}")
    lab.login.run("berth portal --stop; berth portal --user=alice")
    assert kept["secret"] not in (lab.login.own_files / "portal.tokens").read_text()

    script = Browser()
    expect(script.api("GET", "/jobs", Authorization=f"Bearer {leaked['secret']}").status, 401)
    script.headers = {"Authorization": f"Bearer {kept['secret']}"}
    expect([token["name"] for token in script.ask("GET", "/tokens")], ["kept"])
    expect(script.api("POST", "/tokens", {"name": "more"}).status, 403)
    script.ask("POST", "/jobs", {"script": "#!/bin/sh\n#SBATCH --hold\ntrue"})
    metrics = script.send("GET", "/metrics").text
    for line in 'berth_jobs{partition="main",state="waiting"} 1', 'berth_capacity{resource="cpus"} 4':
        expect_in(line, metrics)
    expect(Browser().send("GET", "/metrics").status, 401)


def test_the_portal_does_for_a_user_what_their_commands_would(lab: Lab) -> None:
    start_portal(lab)
    alice, bob = signed_in(lab, "alice"), signed_in(lab, "bob")
    expect(alice.api("POST", "/jobs", {"script": "#!/bin/sh\n#SBATCH --tme=5"}).status, 400)
    expect_in("too little memory", alice.api("POST", "/jobs", {"script": "#!/bin/sh\n#SBATCH --mem=9T"}).json["hint"])
    script = ("#!/bin/bash\r\n#SBATCH -J caf\u00e9 -t 5\r\n"
              "id -un; printf '\\xff\\xc3'; until test -e go; do sleep 0.05; done; printf '\\xa9'")
    expect(alice.ask("POST", "/jobs", {"script": script, "test_only": True})["forecast"]["nodes"], "c1")
    job = alice.ask("POST", "/jobs", {"script": script})["id"]
    eventually("alice\n\ufffd", lambda: alice.ask("GET", f"/jobs/{job}/log")["text"])
    for method, action in ("GET", "log"), ("POST", "cancel"), ("POST", "hold"):
        expect((action, bob.api(method, f"/jobs/{job}/{action}").status), (action, 403))
    expect(bob.upgrade(f"/jobs/{job}/terminal")[0], 403)
    expect([block["nodes"] for block in bob.ask("GET", "/schedule")["blocks"]], [[{"name": "c1", "cpus": 1}]])
    expect([node["used_cpus"] for node in bob.ask("GET", "/cluster")["nodes"]], [1, 0])
    wide = bob.ask("POST", "/jobs", {"script": "#!/bin/sh\n#SBATCH -N2 --exclusive\ntrue"})["id"]
    expect([node["cpus"] for node in bob.ask("GET", "/schedule")["blocks"][1]["nodes"]], [2, 2])
    bob.ask("POST", f"/jobs/{wide}/cancel")

    (HOME / "go").touch()
    eventually(1, lambda: alice.ask("GET", "/jobs?when=past&search=caf%C3%A9+completed")["total"])
    expect(alice.ask("GET", f"/jobs/{job}/log?offset=7")["text"], "\u00e9")
    assert alice.ask("GET", f"/jobs/{job}")["efficiency"]["time"] < 1
    lab.head.run("echo secret >secret; chmod 600 secret", "bob")
    lab.head.run(f"ln -sf ../bob/secret slurm-{job}.out", "alice")
    expect_in("Permission denied", alice.api("GET", f"/jobs/{job}/log").text)

    expect([(disk["path"], bool(disk["problem"])) for disk in alice.ask("GET", "/disks")],
           [("/home/alice", False), ("/nowhere/alice", True)])
    (HOME / ".bash_profile").write_text("touch /home/alice/ran\n")
    expect(alice.ask("GET", "/modules"), [{"name": "mpich", "versions": ["4.0"]}, {"name": "openmpi", "versions": ["4.1"]}])
    assert not (HOME / "ran").exists()
    array = alice.ask("POST", "/jobs", {"script": "#!/bin/sh\n#SBATCH --array=1-5%1\nsleep 100"})["id"]
    expect([row["id"] for row in alice.ask("GET", "/jobs")["jobs"]], [f"{array}_1", f"{array}_[2-5]"])
    alice.ask("POST", f"/jobs/{array}_[2-5]/cancel")
    expect([row["state"] for row in alice.ask("GET", "/jobs")["jobs"]], ["RUNNING"])
    lab.head.run("sacctmgr -i add account lab; sacctmgr -i add user alice,bob account=lab")
    expect([(account["name"], account["share"]) for account in alice.ask("GET", "/account")["accounts"]], [("lab", 0.5)])


def test_the_portal_asks_the_sites_program_for_quotas_and_does_without_a_home(lab: Lab) -> None:
    shell("""printf '#!/bin/sh\\necho $(id -u) 2000 ${#1} 0\\n' >/run/quota; chmod +x /run/quota""")
    start_portal(lab, "PortalQuotaProgram=/run/quota")
    alice = signed_in(lab, "alice")
    HOME.rename("/home/unmounted")
    expect_in("cannot work in /home/alice", alice.ask("GET", "/apps")[0]["problem"])
    expect(alice.ask("GET", "/disks")[0],
           {"path": "/home/alice", "is_quota": True, "used_bytes": 5001, "limit_bytes": 2000, "used_files": 11,
            "limit_files": None, "problem": None})


def test_the_portals_sockets_close_at_sign_out_and_for_a_revoked_user(lab: Lab) -> None:
    start_portal(lab)
    alice = signed_in(lab, "alice")
    job = launch(alice, "Shell")
    expect([(app["available"], app["in_use"]) for app in alice.ask("GET", "/apps")], [(2, 0), (1, 1), (2, 0)])
    expect(alice.upgrade(f"/jobs/{job}/terminal", "https://evil.test")[0], 403)
    terminal = alice.terminal(job)
    terminal.send(b"iecho $(hostname)-$(stty size)-$(which squeue); stty raw; tail -f /dev/null\n")
    assert terminal.read_through(b"c1-30 100-/run/build/bin/squeue")
    eventually(True, lambda: has_process("alice", "tail"))
    for _ in range(2000):
        terminal.send(b"i" + b"unread" * 20)
    alice.ask("DELETE", "/session")
    assert not terminal.read_through(b"never")
    eventually(False, lambda: has_process("alice", "tail"))

    alice = signed_in(lab, "alice")
    terminal = alice.terminal(job)
    lab.head.run("berth guard revoke alice --reason=mining")
    assert not terminal.read_through(b"never")
    expect_in("mining", alice.api("GET", "/jobs").json["hint"])
    lab.login.refuses("berth portal", "revoked", "alice")
    expect(lab.job(job), "RUNNING")


def test_the_portal_keeps_a_web_app_to_its_owner_and_its_own_origin(lab: Lab) -> None:
    start_portal(lab)
    alice, bob = signed_in(lab, "alice"), signed_in(lab, "bob")
    job, bobs_job = launch(alice, "Echo"), launch(bob, "Echo")
    expect(bob.api("POST", f"/jobs/{job}/open").status, 403)
    lab.c1.refuses("ls /tmp/berth-app-*/socket", "No such file", "carol")

    form = alice.ask("POST", f"/jobs/{job}/open")
    expect(form["url"], f"https://{APPS}/enter")
    tab = Browser()
    tab.headers = {"Host": APPS}
    entry, again = (tab.send("POST", "/enter", f"ticket={form['ticket']}", Origin=f"https://{PORTAL}") for _ in range(2))
    expect((entry.headers["Location"], again.status), (f"/app/{job}/", 401))
    tab.headers["Cookie"] = f"{entry.headers['Set-Cookie'].partition(';')[0]}; own=1; {alice.headers['Cookie']}"

    echo = tab.send("POST", f"/app/{job}/x?y", "z" * 8_000_000, Origin=f"https://{APPS}").json
    expect((echo["path"], echo["bytes"]), (f"/app/{job}/x?y", 8_000_000))
    assert "Cookie: own=1\n" in echo["head"] and "berth" not in json.dumps(echo)
    declined = tab.send("GET", f"/app/{job}/", Origin=f"https://{APPS}", Connection="Upgrade", Upgrade="websocket")
    expect((declined.status, declined.headers["Connection"]), (200, "close"))
    expect(tab.send("POST", f"/app/{job}/", Origin="https://evil.test").status, 403)
    expect(tab.send("GET", f"/app/{bobs_job}/").status, 401)
    alice.ask("DELETE", "/session")
    expect(tab.send("GET", f"/app/{job}/").status, 401)

    lab.head.run(f"scancel {job} {bobs_job}")
    eventually("", lambda: lab.c1.run("find /tmp -name 'berth-app-*'"))
    broken = bob.ask("POST", "/apps/Guest/launch")["id"]
    eventually("FAILED", lambda: bob.ask("GET", f"/jobs/{broken}")["state"])
    problem = bob.ask("GET", f"/jobs/{broken}")["problem"]
    assert "apt install qemu-system-x86" in problem or "cannot read the disk image /nowhere.img" in problem, problem


def test_a_user_gets_a_portal_of_their_own_where_the_site_runs_none(lab: Lab) -> None:
    lab.start(berth=BERTH_CONF)
    link = lab.c1.run("berth portal", "alice")
    assert link.startswith("http://127.0.0.1:"), link
    expect(lab.c1.run("berth portal", "alice").partition("#")[0], link.partition("#")[0])
    expect(lab.c1.run("berth portal --stop", "alice"), "Stopped the portal.")
