## an emulated site runs its programs only when asked
$ mkdir -m 777 /home/site; for hook in Prolog Epilog TaskProlog TaskEpilog; do
>   printf '#!/bin/sh\necho %s $(id -un) $SLURMD_NODENAME $SLURM_JOB_USER $SECRET >>/home/work/log\n. /home/site/%s.more\n' $hook $hook >/home/site/$hook
>   chmod 755 /home/site/$hook; touch /home/site/$hook.more; echo $hook=/home/site/$hook >>$SLURM_CONF
> done
$ scontrol reconfigure; alice srun -Q true; ls; berth up --config $SLURM_CONF --site-programs >/dev/null

## they run in order, and root's see nothing of the user's environment
$ install -m 666 /dev/null log; SECRET=mine alice srun -Q -w m3a001 sh -c 'echo task >>log'; eventually 5 grep -c . log; cat log
  5
  Prolog root m3a001 alice
  TaskProlog alice m3a001 alice mine
  task
  TaskEpilog alice m3a001 alice mine
  Epilog root m3a001 alice

## a TaskProlog sets and unsets variables, and prints
$ install -m 666 /dev/null log; echo 'echo export SCRATCH=/a b; echo unset SECRET; echo print welcome' >/home/site/TaskProlog.more
$ SECRET=mine alice sbatch -Q --wait -o out --wrap 'echo "$SCRATCH:$SECRET"'; cat out; : >/home/site/TaskProlog.more
  welcome
  /a b:

## a Prolog that fails drains its node and holds the job, which then runs once, elsewhere
$ install -m 666 /dev/null log; echo '[ $SLURMD_NODENAME != m3a000 ] || exit 3' >/home/site/Prolog.more
$ job=$(alice sbatch --parsable -o out --open-mode=append --wrap hostname); eventually 'PENDING 0' squeue -h -o '%T %Q'
  PENDING 0
$ alice scontrol release $job; settle $job COMPLETED; cat out; sinfo -h -n m3a000 -p comp -o '%T: %E'
  COMPLETED
  m3a001
  drained: Prolog error: /home/site/Prolog ended with status 3
$ : >/home/site/Prolog.more; scontrol update NodeName=m3a000 State=RESUME

## an Epilog that fails drains its node, and the job keeps its result
$ install -m 666 /dev/null log; echo 'exit 4' >/home/site/Epilog.more; job=$(alice sbatch --parsable --wait --wrap true)
$ sacct -nXP -j $job -o State; sinfo -h -n m3a000 -p comp -o '%T: %E'
  COMPLETED
  drained: Epilog error: /home/site/Epilog ended with status 4
