## tasks are spread over nodes that were counted
$ alice srun -Q -w 'm3a[000-001]' -n5 -l printenv SLURMD_NODENAME | sort
  0: m3a000
  1: m3a000
  2: m3a000
  3: m3a000
  4: m3a001
$ alice srun -Q -w 'm3a[000-001]' -n5 -m cyclic -l printenv SLURMD_NODENAME | sort
  0: m3a000
  1: m3a001
  2: m3a000
  3: m3a000
  4: m3a000
$ alice srun -Q -w 'm3a[000-001]' -n5 printenv SLURM_STEP_TASKS_PER_NODE SLURM_TASKS_PER_NODE | sort -u
  4,1

## more nodes than tasks
$ alice srun -N3 -n2 -C haswell printenv SLURM_STEP_NUM_NODES
  srun: Warning: can't run 2 processes on 3 nodes, setting nnodes to 2
  2
  2

## a step takes part of a job's nodes
$ alice salloc -Q --no-shell -J host -w 'm3a[000-001],m3i000' -n6 --ntasks-per-node=2; job=$(squeue -h -n host -o %i)
$ step() { alice srun --jobid=$job "$@"; }
$ step -N1 -n1 -r1 printenv SLURMD_NODENAME SLURM_NODEID
  m3a001
  0
$ step -N2 -n2 -x m3a000 printenv SLURMD_NODENAME | sort
  m3a001
  m3i000
$ step -n1 -w m3i000 printenv SLURMD_NODENAME SLURM_STEP_NODELIST
  m3i000
  m3i000
$ step -N4 true
  srun: error: Only allocated 3 nodes asked for 4
  [exit 1]
$ step -n1 -w m3i001 true
  srun: error: Unable to create step for job 7000001: Requested node configuration is not available
  [exit 1]
$ step -n7 true
  srun: error: Unable to create step for job 7000001: More processors requested than permitted
  [exit 1]
$ step -n7 -O true
$ step -n1 -c3 true
  srun: error: Unable to create step for job 7000001: More processors requested than permitted
  [exit 1]
$ step -n1 --gres=gpu:1 true 2>&1 | grep Unable
  srun: error: Unable to create step for job 7000001: Invalid generic resource (gres) specification
$ step -n3 -m arbitrary -w m3i000,m3a000,m3i000 -l printenv SLURMD_NODENAME | sort
  0: m3i000
  1: m3a000
  2: m3i000

## a script's srun takes the job's counts
$ alice sbatch -Q --wait -w 'm3a[000-001]' -n4 --ntasks-per-node=2 -o out --wrap 'srun -l printenv SLURMD_NODENAME | sort; srun -n2 -l printenv SLURMD_NODENAME | sort; srun -n1 printenv SLURMD_NODENAME'; cat out
  0: m3a000
  1: m3a000
  2: m3a001
  3: m3a001
  0: m3a000
  1: m3a001
  srun: Warning: can't run 1 processes on 2 nodes, setting nnodes to 1
  m3a000
$ alice sbatch -Q --wait -w 'm3a[000-001]' -o out --wrap 'srun -l printenv SLURMD_NODENAME | sort'; cat out
  0: m3a000
  1: m3a001

## salloc's variables
$ alice salloc -Q -w m3a000 -n2 -c2 --mem=1G env | grep -E '^SLURM' | grep -vE 'CONF|JOB_[UG]' | LC_ALL=C sort
  SLURM_CLUSTER_NAME=m3
  SLURM_CPUS_PER_TASK=2
  SLURM_JOBID=7000001
  SLURM_JOB_ACCOUNT=physics
  SLURM_JOB_CPUS_PER_NODE=4
  SLURM_JOB_ID=7000001
  SLURM_JOB_NAME=interactive
  SLURM_JOB_NODELIST=m3a000
  SLURM_JOB_NUM_NODES=1
  SLURM_JOB_PARTITION=comp
  SLURM_JOB_QOS=normal
  SLURM_MEM_PER_NODE=1024
  SLURM_NNODES=1
  SLURM_NODELIST=m3a000
  SLURM_NODE_ALIASES=(null)
  SLURM_NPROCS=2
  SLURM_NTASKS=2
  SLURM_SUBMIT_DIR=/home/work
  SLURM_SUBMIT_HOST=login1
  SLURM_TASKS_PER_NODE=2

## output of each kind
$ alice srun -Q -n2 -l printf 'no newline' | sort
  0: no newline
  1: no newline
$ alice srun -Q -n2 -o none echo lost; ls
$ alice srun -Q -n3 -o 1 printenv SLURM_PROCID; ls
  1
$ alice srun -Q -n2 -l -o both sh -c 'echo out; echo err >&2'; sort both
  0: err
  0: out
  1: err
  1: out
$ alice srun -Q -o log echo one; alice srun -Q -o log --open-mode=append echo two; cat log; alice srun -Q -o log echo three; cat log
  one
  two
  three
$ alice srun -Q -J named -o '%x.%u.%J.%%' true; ls named*
  named.alice.7000001.0.%
$ alice srun -Q -u printf 'a\nb'
  a
  b
$ alice srun -Q -o /nowhere/out true
  srun: error: Could not open stdout file: No such file or directory
  [exit 1]
$ alice srun -Q -i /nowhere/in true
  srun: error: Could not open stdin file: No such file or directory
  [exit 1]

## how failures are told
$ alice srun -Q -w m3a000 -n4 sh -c 'exit 2' 2>&1 | grep -c 'Exited with exit code 2' | sed 's/[1-4]/some/'
  some
$ alice srun -Q -w m3a000 sh -c 'kill -TERM $$'
  srun: error: m3a000: task 0: Terminated
  [exit 143]
$ alice srun -Q -w m3a000 sh -c 'kill -KILL $$'
  srun: error: m3a000: task 0: Killed
  [exit 137]
$ touch plain; alice srun -Q -w m3a000 ./plain 2>&1 | sort
  slurmstepd-m3a000: error: execve(): /home/work/./plain: Permission denied
  srun: error: m3a000: task 0: Exited with exit code 13
$ alice srun -Q -w m3a000 -D /nowhere pwd 2>&1 | uniq
  slurmstepd-m3a000: error: couldn't chdir to `/nowhere': No such file or directory: going to /tmp instead
  /tmp
$ alice srun
  srun: fatal: No command given to execute.
  [exit 1]

## bad options
$ alice srun -n0 true
  srun: error: Invalid numeric value "0" for --ntasks.
  [exit 1]
$ alice srun -m sideways true
  srun: error: Invalid --distribution specification
  [exit 255]
$ alice srun --jobid=99 true
  srun: error: Unable to confirm allocation for job 99: Invalid job id specified
  srun: Check SLURM_JOB_ID environment variable. Expired or invalid job 99
  [exit 1]
$ alice srun --multi-prog missing.conf
  srun: error: Could not open multi_prog config file missing.conf
  [exit 1]
$ alice srun --exclusive --overlap true
  srun: error: --exclusive and --overlap are mutually exclusive
  [exit 1]
$ alice srun --relative=1 -w m3a000 true
  srun: error: -r,--relative not allowed with -w,--nodelist or -x,--exclude.
  [exit 1]

## a multi-prog file
$ printf '0 echo first %%t %%o\n1-2,4 echo some %%t %%o\n* echo rest %%t\n' >all.conf; alice srun -Q -n6 --multi-prog all.conf extra | sort
  first 0 0 extra
  rest 3 extra
  rest 5 extra
  some 1 0 extra
  some 2 1 extra
  some 4 2 extra
$ printf '0 echo first\n' >short.conf; alice srun -Q -n2 --multi-prog short.conf
  srun: error: Configuration file short.conf invalid, no record for task id 1
  [exit 1]
$ printf '0 echo first\n1 echo "a  b" c\n' >quoted.conf; alice srun -Q -n2 --multi-prog quoted.conf | sort
  "a b" c
  first

## a step's prologs and epilogs
$ printf '#!/bin/sh\necho export ADDED=yes\necho print hello\n' >before; printf '#!/bin/sh\necho after >>log\n' >after; chmod 755 before after
$ alice srun -Q --task-prolog=$PWD/before --task-epilog=$PWD/after printenv ADDED; cat log
  hello
  yes
  after
$ alice srun -Q --prolog=$PWD/after --epilog=$PWD/after true; cat log
  after
  after
  after

## --wait ends the tasks that outlast the first
$ alice srun -Q -w m3a000 -n2 --wait=1 sh -c '[ $SLURM_PROCID = 0 ] || sleep 30' 2>/dev/null
  [exit 137]

## GPUs of steps
$ alice salloc -Q --no-shell -J host -w m3c000 -n4 --gres=gpu:4; job=$(squeue -h -n host -o %i)
$ alice srun --jobid=$job -n1 printenv CUDA_VISIBLE_DEVICES SLURM_STEP_GPUS
  0,1,2,3
  0,1,2,3
$ alice srun --jobid=$job -n1 --gres=gpu:2 printenv CUDA_VISIBLE_DEVICES
  0,1
$ alice srun --jobid=$job -n1 --gres=none printenv CUDA_VISIBLE_DEVICES
  srun: error: m3c000: task 0: Exited with exit code 1
  [exit 1]
$ alice srun --jobid=$job -n2 -l --gpu-bind=map_gpu:3,1 printenv CUDA_VISIBLE_DEVICES | sort
  0: 3
  1: 1
$ alice srun --jobid=$job -n4 -l --gpu-bind=single:2 printenv CUDA_VISIBLE_DEVICES | sort
  0: 0
  1: 0
  2: 1
  3: 1
$ alice srun --jobid=$job -n2 -l --gpus-per-task=2 printenv CUDA_VISIBLE_DEVICES | sort
  0: 0,1
  1: 2,3

## what srun and salloc say while they wait
$ busy=$(bob sbatch --parsable -p m3m --exclusive --wrap 'sleep 100'); settle $busy RUNNING
  RUNNING
$ alice salloc -p m3m --immediate true 2>&1 | grep error
  salloc: error: Unable to allocate resources: Requested nodes are busy
$ alice srun -p m3m -J patient echo ran >out 2>&1 &
$ eventually 1 grep -c queued out; scancel $busy; wait $!; cat out
  1
  srun: job 7000001 queued and waiting for resources
  srun: job 7000001 has been allocated resources
  ran
$ alice srun --test-only true 2>&1 | cut -d' ' -f1-6
  srun: Job 7000002 to start at

## salloc's failures
$ alice salloc -Q -c 100 true
  salloc: error: CPU count per node can not be satisfied
  salloc: error: Job submit/allocate failed: Requested node configuration is not available
  [exit 1]
$ alice salloc -Q sh -c 'kill -TERM $$'
  [exit 1]

## a step's record
$ alice salloc -Q --no-shell -J host -w m3a000 -n4; job=$(squeue -h -n host -o %i)
$ alice srun --jobid=$job -n2 -c2 -t 7 -J solver sh -c 'echo up >>ready; exec sleep 100' &>/dev/null &
$ eventually 2 grep -c up ready
  2
$ scontrol show step $job | sed 's/SrunHost:Pid=.*/SrunHost:Pid=/'
  StepId=7000001.0 UserId=5001 StartTime=YYYY-MM-DDThh:mm:ss TimeLimit=00:07:00
     State=RUNNING Partition=comp NodeList=m3a000
     Nodes=1 CPUs=4 Tasks=2 Name=solver Network=(null)
     TRES=cpu=4,mem=4G,node=1
     ResvPorts=(null)
     CPUFreqReq=Default Dist=Block
     SrunHost:Pid=
$ squeue -s -o '%i %A %j %l %U'; squeue -s -h -O stepid,stepname,numtasks,nodelist
  STEPID TASKS NAME TIME_LIMIT UID
  7000001.0 2 solver 7:00 5001
  squeue: error: Invalid job step format specification: nodelist
  7000001.0           solver              2
$ alice sstat -j $job | head -n 2 | cut -c-150; alice sstat -nP -a -j $job -o JobID,NTasks,Nodelist
  JobID         MaxVMSize  MaxVMSizeNode  MaxVMSizeTask  AveVMSize     MaxRSS MaxRSSNode MaxRSSTask     AveRSS MaxPages MaxPagesNode   MaxPagesTask   Av
  ------------ ---------- -------------- -------------- ---------- ---------- ---------- ---------- ---------- -------- ------------ -------------- ----
  7000001.0|2|m3a000
$ alice sstat -nP -j $job.5 -o JobID
  sstat: error: StepId=7000001.5 not found running.
$ alice scancel $job.0; wait; sacct -nP -j $job.0 -o JobID,State,ExitCode,ReqMem,Timelimit,User,AllocCPUS | grep -F .0
  7000001.0|CANCELLED by 5001|0:9||||4
$ alice scancel $job.9
  scancel: error: Kill job error on job step id 7000001: Invalid job id specified
  [exit 225]

## sbcast's failures
$ echo x >file; alice sbcast file /tmp/copy
  sbcast: error: Need a job id to run this command.  Run from within a Slurm job or use the --jobid option.
  [exit 1]
$ alice salloc -Q sbcast missing $PWD/copy
  sbcast: error: Can't open `missing`: No such file or directory
  [exit 255]
$ alice sbcast file
  Need two file names, have 1 names
  Try "sbcast --help" for more information
  [exit 1]
