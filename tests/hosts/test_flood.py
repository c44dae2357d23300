"""One user asks too much of a login host, and another goes on working. bench/flood times the same."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from flooder import KINDS
from lab import Lab, expect
from test_jobs import first_line

PROGRAM = (Path(__file__).parent / "flooder.py").read_text()


@contextmanager
def flooding(lab: Lab, kind: str) -> Iterator[None]:
    Path("/run/flooder.py").write_text(PROGRAM)
    flood = lab.login.start(f"exec /usr/bin/python3 /run/flooder.py {kind} /var/lib/berth/hosts/login/client.sock", "bob")
    try:
        expect(first_line(flood), "flooding\n")
        yield
        expect(flood.poll(), None)
    finally:
        flood.kill()
        flood.wait()


def test_a_flood_by_one_user_shuts_no_other_out(lab: Lab) -> None:
    lab.start()
    lab.login.run("seq 300 | xargs -P4 -I{} sbatch -Q -H -J job{} --wrap true", "bob")
    for kind in KINDS:
        with flooding(lab, kind):
            expect(lab.login.run("srun -Q -w c1 hostname; squeue -h -u bob | wc -l", "alice"), "c1\n300")
    expect(lab.login.run("scancel --me; squeue -h", "bob"), "")
