"""Debian's sshd and PAM on the lab's hosts. Their settings are mounted over the machine's, inside the lab alone.

scripts/test unpacks sshd into the build folder.
"""

import shlex
import threading
from pathlib import Path

from lab import USERS, Host, Lab, eventually, shell

SSHD_CONFIG = """
HostKey /etc/ssh/host_key
PidFile none
UsePAM yes
PasswordAuthentication no
KbdInteractiveAuthentication no
PrintMotd no
PrintLastLog no
Subsystem sftp /usr/lib/openssh/sftp-server
"""
OPEN = "auth required pam_permit.so\naccount required pam_permit.so\nsession required pam_permit.so\n"
GATED = OPEN + "account required /run/build/bin/pam_berth.so\nsession required /run/build/bin/pam_berth.so\n"


def serve_ssh(lab: Lab, *gated: Host) -> None:
    """With pam_berth on those hosts, and without it on head. Each user has a key that opens their own account."""
    folder = lab.etc / "ssh"
    shell(f"""mkdir -p {folder} /run/sshd /run/programs
              cp /run/build/openssh-server/usr/sbin/sshd /run/programs
              ssh-keygen -q -t ed25519 -N '' -f {folder}/host_key
              echo "* $(cat {folder}/host_key.pub)" >{folder}/ssh_known_hosts""")
    (folder / "sshd_config").write_text(SSHD_CONFIG)
    for user in USERS:
        lab.head.run("mkdir -m 700 .ssh; cd .ssh; ssh-keygen -q -t ed25519 -N '' -f id_ed25519; cp *.pub authorized_keys", user)
    for host in lab.hosts:
        host.run(f"mount --bind {folder} /etc/ssh; mount --bind /run/programs /usr/local/bin; mount -t tmpfs tmpfs /var/log")
    for host in lab.head, *gated:
        rules = GATED if host in gated else OPEN
        host.run("""mount -t tmpfs tmpfs /etc/pam.d; cat >/etc/pam.d/sshd
                    /usr/local/bin/sshd -E /var/lib/berth/sshd.log""", given=rules)
        eventually(True, lambda: ":22" in host.run("ss -Hltn"))


def ssh(host: Host, command: str) -> str:
    return f"ssh -o BatchMode=yes {host.name} {shlex.quote(command)}"


def has_process(user: str, name: str) -> bool:
    """On any host."""
    for status in Path("/proc").glob("[0-9]*/status"):
        try:
            text = status.read_text()
        except OSError:
            continue
        if f"Name:\t{name}\n" in text and f"Uid:\t{USERS[user]}\t" in text and "State:\tZ" not in text:
            return True
    return False


class Terminal:
    """Someone at head, logged in to another host."""

    def __init__(self, lab: Lab, host: Host, user: str) -> None:
        self.ssh = lab.head.start(f"exec ssh -tt -o BatchMode=yes {host.name}", user)
        self.lines: list[str] = []
        self.lines_read = 0
        threading.Thread(target=self.listen, daemon=True).start()
        self.greeting = self.run("PATH=/run/build/bin:$PATH; stty cols 500")

    def listen(self) -> None:
        assert self.ssh.stdout
        for line in self.ssh.stdout:
            if line != "\n":
                self.lines.append(line)

    def type(self, keys: str) -> None:
        assert self.ssh.stdin
        self.ssh.stdin.write(keys)
        self.ssh.stdin.flush()

    def read_through(self, part: str) -> str:
        """What has come since the last reading, to the end of the line with `part`."""
        def unread() -> str:
            return "".join(self.lines[self.lines_read:])

        eventually(True, lambda: part in unread() or unread())
        start = self.lines_read
        self.lines_read = 1 + next(place for place in range(start, len(self.lines)) if part in self.lines[place])
        return "".join(self.lines[start:self.lines_read])

    def run(self, command: str) -> str:
        self.type(f"{command}\necho back''-at-prompt\n")
        return self.read_through("back-at-prompt")
