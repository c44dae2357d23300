## with no configuration, a job is held to its core
$ export BERTH_STATE_DIR=$CLUSTER_DIR/real; berth up | grep Note; cp /proc/self/cgroup /run/ours
$ alice srun -Q -c1 --threads-per-core=1 sh -c 'taskset -pc 0-4095 $$ >/dev/null; test $(nproc) -le $SLURM_CPUS_ON_NODE && echo held'
  held

## a job's cgroups lie beneath the agent's, and go with it
$ alice srun -Q cat /proc/self/cgroup >theirs; sed 's|/*berth-[^/]*$||; s|/$||' theirs | diff - <(sed 's|/$||' /run/ours)
$ name=$(grep -om1 'berth-[^/]*$' theirs); [[ $name ]] && find /sys/fs/cgroup -name $name 2>/dev/null | wc -l
  0

## a script that passes its memory ends OUT_OF_MEMORY, and berth why has the peak and the limit
$ job=$(alice sbatch --parsable --wait --mem=40M -o out --wrap 'exec dd if=/dev/zero of=/dev/null bs=400M count=1'); sacct -nP -j $job -o State,ExitCode
  OUT_OF_MEMORY|0:125
  OUT_OF_MEMORY|0:125
$ berth why $job | grep -o 'peak of .* limit of 40 MB'; grep -o 'Detected 1 oom-kill' out
  peak of 40 MB against its limit of 40 MB
  Detected 1 oom-kill

## a step that does is named, and its neighbour is not harmed
$ other=$(bob sbatch --parsable --mem=40M --wrap 'sleep 300'); alice srun -Q --mem=40M dd if=/dev/zero of=/dev/null bs=400M count=1 2>&1 | grep -o 'task 0: Out Of Memory'
  task 0: Out Of Memory
$ squeue -h -j $other -o %T
  RUNNING

## a job within its memory completes, however much of the page cache it fills
$ truncate -s 100M big; alice srun -Q --mem=40M cat big | wc -c
  104857600

## nothing survives its job: not a daemon, and not a process that keeps forking
$ echo 'sh "$0" &' >runaway; alice sbatch -Q --wait -o out --wrap '(setsid nohup sleep 300 &); (setsid sh runaway &); sleep 0.3'
$ pgrep -u alice -r R,S,D
  [exit 1]

## nor the killing of its shepherd
$ job=$(alice sbatch --parsable --wrap '(setsid sleep 300 &); echo $PPID >shepherd; sleep 300'); eventually 1 grep -c . shepherd
  1
$ kill -KILL $(cat shepherd); settle $job FAILED; eventually '' pgrep -u alice -r R,S,D
  FAILED

## each task is bound to its own CPU when asked
$ berth down >/dev/null; berth up >/dev/null; alice srun -Q -n2 --cpu-bind=threads grep Cpus_allowed_list /proc/self/status | grep -v '[-,]' | sort -u | wc -l
  2

## without cgroups, berth up says what is not enforced, and daemons are still killed
$ berth down >/dev/null; unshare --mount sh -c 'mount -t tmpfs -o ro none /sys/fs/cgroup; berth up' | grep Note
  Note: no cgroup can be made here, so jobs' limits are not enforced on cores, memory, devices, and a job's processes are tracked by descent alone.
$ alice srun -Q sh -c '(setsid nohup sleep 300 >/dev/null 2>&1 &); echo ran'; pgrep -u alice -r R,S,D; berth down >/dev/null
  ran
