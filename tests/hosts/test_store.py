"""Backups, a move to PostgreSQL, and a disk that fills."""

from lab import HOME, UNTIL_STOPPED, Lab, eventually, expect, expect_in
from standby import STORE, Database, add_standby, leader


def test_the_store_moves_to_postgresql_under_a_running_job(lab: Lab) -> None:
    lab.start()
    job = lab.submit(UNTIL_STOPPED)
    Database()
    lab.configure("SlurmctldHost=spare", berth=STORE)
    lab.head.refuses("scontrol reconfigure", "Store has changed")
    lab.head.refuses("berth migrate", "the controller is running")
    lab.head.refuses("berth down; berth up", "`berth migrate` moves")
    expect_in("The store is now in postgresql://", lab.head.run("berth migrate; berth up"))

    add_standby(lab)
    eventually("4", lambda: lab.head.run("berth hosts | grep -v spare | grep -c connected"))
    lab.head.run("berth backup /var/lib/backup; berth down")
    expect(leader(lab), "spare")
    (HOME / "stop").touch()
    lab.login.run(f"berth wait {job}", "alice")
    expect((HOME / "runs").read_text(), "\n")


def test_a_backup_of_a_running_cluster_replaces_a_damaged_store(lab: Lab) -> None:
    lab.start()
    job = lab.submit(UNTIL_STOPPED)
    lab.login.refuses("berth backup /tmp/backup", "whose controller is on another")
    lab.head.run("cd /var/lib; berth backup backup")
    lab.head.refuses("berth backup /var/lib/backup", "a backup overwrites nothing")
    lab.head.run("berth down; echo rubbish | dd of=/var/lib/berth/store/berth.db conv=notrunc")
    lab.head.refuses("berth up", "the store is damaged")

    expect_in("The earlier one is kept as", lab.head.run("berth restore /var/lib/backup; berth up"))
    (HOME / "stop").touch()
    lab.login.run(f"berth wait {job}", "alice")
    expect((HOME / "runs").read_text(), "\n")


def test_a_second_controller_on_one_folder_is_refused(lab: Lab) -> None:
    lab.head.run("berth up")
    lab.head.refuses("berthd controller /var/lib/berth", "is already running")
    lab.c1.refuses(f"berthd controller {lab.head.state}", "another controller has it open")


def test_a_full_disk_refuses_new_jobs_but_records_the_ends_of_the_others(lab: Lab) -> None:
    store = "/var/lib/berth/store"
    lab.head.run(f"mkdir -p {store}; mount -t tmpfs -o size=64m,mode=700 tmpfs {store}")
    lab.start()
    gate = lab.submit(UNTIL_STOPPED)
    lab.login.run(f"sbatch -d afterok:{gate} -a 1-200 -o /dev/null --wrap 'echo >>runs'", "alice")

    # It takes each byte that is given up, too.
    hog = lab.head.start(f"until test -e /home/alice/enough; do cat /dev/zero >>{store}/hog 2>&- || sleep 0.05; done")
    eventually(True, lambda: "new jobs are refused" in lab.head.log("controller"))
    lab.login.refuses("sbatch --wrap true", f"room to store it: the disk of {store}", "alice")
    (HOME / "stop").touch()
    eventually("", lambda: lab.login.run("squeue -h"))
    expect(lab.login.run("sacct -anXP -o State").split(), 201 * ["COMPLETED"])
    expect((HOME / "runs").read_text(), 201 * "\n")
    assert lab.head.run(f"stat -c %s {store}/berth.db-reserve") != "0", "so few jobs have used up the reserve"

    (HOME / "enough").touch()
    hog.wait()
    lab.head.run(f"rm {store}/hog")
    eventually(True, lambda: "the store has room again" in lab.head.log("controller"))
    lab.login.run("sbatch --wait --wrap true", "alice")
