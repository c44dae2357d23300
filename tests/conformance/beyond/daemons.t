## berth up again changes nothing, and without --config keeps the site
$ before=$(cat $BERTH_STATE_DIR/{controller,agent}.pid); berth up >/dev/null
$ [[ $before == $(cat $BERTH_STATE_DIR/{controller,agent}.pid) ]] && berth status | grep ^Nodes
  Nodes          11 of 11 responding

## berth up replaces a daemon that hangs
$ j=$(alice sbatch --parsable -H --wrap true); kill -STOP $(cat $BERTH_STATE_DIR/controller.pid)
$ berth up >/dev/null; squeue -h -o %i
  7000001

## a command waits through a restart
$ kill -KILL $(cat $BERTH_STATE_DIR/{controller,agent}.pid); alice sbatch -H --wrap true &
$ sleep 0.3; berth up >/dev/null; wait; squeue -h | wc -l
  Submitted batch job 7000001
  1

## no job is lost or run twice while the daemons are killed under a stream of them
$ (seq 300 | xargs -P4 -I{} become alice sbatch -Q -o /dev/null --wrap 'echo {} >>ran'; touch sent) &
$ for i in $(seq 1000); do
>   [[ -e sent ]] && break
>   daemons=(controller agent); kill -KILL $(cat $BERTH_STATE_DIR/${daemons[i % 2]}.pid); berth up >/dev/null; sleep 0.03
> done; wait
$ eventually '' squeue -h; wc -l <ran; sort -u ran | wc -l
  300
  300

## a job can be cancelled through an agent that did not start it
$ j=$(alice sbatch --parsable --wrap 'touch started; sleep 301'); eventually started ls started
  started
$ kill -KILL $(cat $BERTH_STATE_DIR/agent.pid); berth up >/dev/null; alice scancel $j; settle $j CANCELLED; pgrep -u alice
  CANCELLED
  [exit 1]

## the time limit holds while both daemons are down
$ j=$(alice sbatch --parsable -t 10 -o out --wrap 'touch started; exec sleep 300'); eventually started ls started
  started
$ scontrol update JobId=$j EndTime=now+6; berth down | grep -o 'leaves 1 job running'
  leaves 1 job running
$ eventually 'DUE TO TIME LIMIT' grep -o 'DUE TO TIME LIMIT' out; berth up --config $SLURM_CONF >/dev/null; settle $j TIMEOUT
  DUE TO TIME LIMIT
  TIMEOUT

## a wait outlasts berth down, and a result outlasts a reboot
$ alice sbatch -Q --wait --wrap 'echo once >>runs; until [ -e go ]; do sleep 0.1; done' & eventually once cat runs
  once
$ berth down >/dev/null; touch go; eventually '' pgrep berth-shepherd; echo another boot >$(echo $BERTH_STATE_DIR/hosts/*/spool/name)
$ berth up --config $SLURM_CONF >/dev/null; wait $! && cat runs
  once

## jobs wait out an agent's shortage of descriptors
$ prlimit --pid $(cat $BERTH_STATE_DIR/agent.pid) --nofile=30:; alice sbatch -Q --wait -a 1-60 -o /dev/null --wrap 'sleep 0.2'
$ kill -KILL $(cat $BERTH_STATE_DIR/agent.pid); berth up >/dev/null

## a warning that is due at the start finds the script's trap set
$ alice sbatch -Q --wait -t 1 --signal=B:USR1@60 -o out --wrap 'trap "echo warned; exit" USR1; sleep 50 & wait'; cat out
  warned

## no folder called ~ is made
$ alice sbatch -Q --wait -o '~/out' --wrap true; ls

## berth down --cancel ends a job that requeues itself
$ alice sbatch -Q -o /dev/null --wrap 'trap "scontrol requeue $SLURM_JOB_ID; exit" TERM; touch started; sleep 300 & wait'; eventually started ls started
  started
$ berth down --cancel >/dev/null; berth up --config $SLURM_CONF >/dev/null; squeue -h

## a job whose shepherd is killed fails, and says so
$ j=$(alice sbatch --parsable --wrap 'echo $PPID >shepherd; exec sleep 300'); eventually 1 grep -c . shepherd
  1
$ alice kill -KILL $(cat shepherd) 2>/dev/null || echo refused; kill -KILL $(cat shepherd); settle $j FAILED
  refused
  FAILED
$ berth why $j | grep -c 'berth-shepherd, died'; eventually '' pgrep -u alice
  1

## what a script leaves running ends with it
$ alice sbatch -Q --wait -o /dev/null --wrap 'setsid nohup sleep 300 & (sleep 300 &); sleep 0.1'; pgrep -u alice
  [exit 1]

## a job gets its owner's groups, and none of the daemons' descriptors or signal settings
$ carol sbatch -Q --wait -o out --wrap 'ls -l /proc/$$/fd >fds; grep -c "socket\|spool" fds; id -Gn; exec grep -E "^Sig(Ign|Blk)" /proc/self/status'; tr -d '\t' <out
  0
  carol dgx
  SigBlk:0000000000000000
  SigIgn:0000000000000000

## a job finds its cluster and its nodes with nothing exported
$ alice sbatch -Q --wait --export=NONE -w m3m000 -p m3m -o out --wrap 'hostname; squeue -h -o %T; getent hosts m3a000 | cut -c-4 | uniq; echo $HOME'; cat out
  m3m000
  RUNNING
  127.
  /home/alice

## one user cannot read another's script, or the store
$ j=$(alice sbatch --parsable --wrap 'echo $0 >path; sleep 300'); eventually 1 grep -c . path
  1
$ bob cat $(cat path) $BERTH_STATE_DIR/store/berth.db 2>&1 | grep -c 'Permission denied'
  2

## clients that stall, flood or send rubbish harm no other
$ alice sbatch -Q -H -a 1-1000 --wrap true; cat >pest.py <<'PY'
> import glob, os, socket, struct, subprocess
> def connect(data):
>     s = socket.socket(socket.AF_UNIX)
>     s.connect(glob.glob(os.environ["BERTH_STATE_DIR"] + "/hosts/*/client.sock")[0])
>     s.sendall(data)
>     return s
> listing = struct.pack("<I", 2) + b"\x1a\x00"
> stalled = [connect(data) for data in [b"", b"\x10\x00", struct.pack("<I", 1 << 20) + b"half", listing] * 50]
> print("too large:", connect(struct.pack("<I", 1 << 30)).recv(1))
> print("flood:", connect(listing * 1000).recv(1))
> print("rubbish is answered:", b"does not know" in connect(struct.pack("<I", 3) + b"\xff\xff\xff").recv(999), flush=True)
> subprocess.run("sbatch -Q --wait -o /dev/null --wrap true && echo served", shell=True)
> PY
$ alice /usr/bin/python3 pest.py
  too large: b''
  flood: b''
  rubbish is answered: True
  served

## a wrong configuration is refused, and the cluster goes on as it was
$ j=$(alice sbatch --parsable --wrap 'sleep 300'); cp $SLURM_CONF good; echo 'NodeName=x CPUs=many' >>$SLURM_CONF
$ scontrol reconfigure 2>&1 | grep -c 'slurm.conf:[0-9]*: CPUs'; cp good $SLURM_CONF; scontrol reconfigure; squeue -h -o %T
  1
  RUNNING

## an ordinary user's cluster needs no root, and serves that user alone
$ deep=/home/alice/$(printf 'a-long-path/%.0s' {1..12})state; mine() { BERTH_STATE_DIR=$deep "$@"; }
$ mine alice berth up >/dev/null; mine alice sbatch -Q --wait -o out --wrap 'id -un; sinfo -h -o "%P %D"'; cat out
  alice
  main* 1
$ mine bob squeue &>/dev/null || echo refused; mine sbatch --wrap true
  refused
  sbatch: error: Batch job submission failed: Access/permission denied
  [exit 1]
$ mine alice sbatch -Q --wrap 'sleep 300'; mine alice berth down --cancel >/dev/null; eventually '' pgrep -u alice -r R,S,D
$ mine alice berth status 2>/dev/null
  [exit 1]

## a change is not confirmed until a full disk has room for it, though the store's reserve is gone
$ mkdir disk; mount -t tmpfs -o size=64m tmpfs disk; small() { BERTH_STATE_DIR=$PWD/disk/state "$@"; }
$ small berth up >/dev/null; for name in second $(yes first | head -200); do small sbatch -Q -H -J $name --wrap true; done
$ { small berth down; small berth up; } >/dev/null  # A new log is too short to be reused for so many.
$ cat /dev/zero >disk/filler 2>/dev/null; rm disk/state/store/berth.db-reserve; cat /dev/zero >>disk/filler 2>/dev/null
  [exit 1]
$ small scancel -n first & sleep 1; jobs -r | wc -l; rm disk/filler; wait; small squeue -h -o %j
  1
  second
$ small berth down >/dev/null; umount -l disk

## a job runs its own script, whatever the job before it did to its own
$ run() { become "$1" sbatch -Q --wait --open-mode=append -o "$1.log" --wrap "$2"; }
$ run alice 'echo a long first script; echo with more to it'; run alice 'echo short'
$ run alice 'chmod 777 $0'; run alice 'stat -c %U:%a $0'; run bob 'stat -c %U:%a $0'
$ cat alice.log bob.log
  a long first script
  with more to it
  short
  alice:700
  bob:700
