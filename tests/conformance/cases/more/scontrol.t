## a waiting job in full
$ j=$(alice sbatch --parsable -H -J fit -p m3g -N2 -n4 -c3 -t 90 --time-min=30 --mem=8G --gres=gpu:1 -C skylake -L matlab:1 --comment=trial --mail-type=END,FAIL --kill-on-invalid-dep=no -e 'e%j' --wrap true)
$ scontrol show job $j | grep -v AllocNode
  JobId=7000001 JobName=fit
     UserId=alice(5001) GroupId=alice(5001) MCS_label=N/A
     Priority=0 Nice=0 Account=physics QOS=normal
     JobState=PENDING Reason=JobHeldUser Dependency=(null)
     Requeue=1 Restarts=0 BatchFlag=1 Reboot=0 ExitCode=0:0
     RunTime=00:00:00 TimeLimit=01:30:00 TimeMin=00:30:00
     SubmitTime=YYYY-MM-DDThh:mm:ss EligibleTime=Unknown
     AccrueTime=Unknown
     StartTime=Unknown EndTime=Unknown Deadline=N/A
     SuspendTime=None SecsPreSuspend=0 LastSchedEval=YYYY-MM-DDThh:mm:ss Scheduler=Main
     ReqNodeList=(null) ExcNodeList=(null)
     NodeList=
     NumNodes=2-2 NumCPUs=12 NumTasks=4 CPUs/Task=3 ReqB:S:C:T=0:0:*:*
     TRES=cpu=12,mem=16G,node=2,billing=12,gres/gpu=2
     Socks/Node=* NtasksPerN:B:S:C=0:0:*:* CoreSpec=*
     MinCPUsNode=3 MinMemoryNode=8G MinTmpDiskNode=0
     Features=skylake DelayBoot=00:00:00
     OverSubscribe=OK Contiguous=0 Licenses=matlab:1 Network=(null)
     Command=(null)
     WorkDir=/home/work
     Comment=trial
     StdErr=/home/work/e7000001
     StdIn=/dev/null
     StdOut=/home/work/slurm-7000001.out
     Power=
     KillOInInvalidDependent=No
     TresPerNode=gres:gpu:1
     MailUser=alice MailType=END,FAIL

## -d adds what a running job holds on each node
$ j=$(alice sbatch --parsable -p m3g -N2 -C V100-16G --mem=200 --gres=gpu:V100:1 --wrap 'sleep 300'); settle $j RUNNING
  RUNNING
$ scontrol show jobid -dd $j | grep -e GRES -e Derived
     DerivedExitCode=0:0
     JOB_GRES=gpu:V100:2
       Nodes=m3g[000-001] CPU_IDs=0 Mem=200 GRES=gpu:V100:1(IDX:0)
$ scontrol -d show node m3g000 | grep Gres
     Gres=gpu:V100:3
     GresDrain=N/A
     GresUsed=gpu:V100:1(IDX:0)

## a node in full
$ scontrol show node m3h000 | grep -v OS= | sed -E 's/(CPULoad|FreeMem|Arch)=[^ ]+/\1=X/'
  NodeName=m3h000 Arch=X CoresPerSocket=14
     CPUAlloc=0 CPUEfctv=28 CPUTot=28 CPULoad=X
     AvailableFeatures=broadwell,P100
     ActiveFeatures=broadwell,P100
     Gres=gpu:P100:2
     NodeAddr=m3h000 NodeHostName=m3h000 Version=22.05.8
     RealMemory=240000 AllocMem=0 FreeMem=X Sockets=2 Boards=1
     State=IDLE ThreadsPerCore=1 TmpDisk=0 Weight=5 Owner=N/A MCS_label=N/A
     Partitions=comp
     BootTime=YYYY-MM-DDThh:mm:ss SlurmdStartTime=YYYY-MM-DDThh:mm:ss
     LastBusyTime=YYYY-MM-DDThh:mm:ss
     CfgTRES=cpu=28,mem=240000M,billing=28,gres/gpu=2
     AllocTRES=
     CapWatts=n/a
     CurrentWatts=0 AveWatts=0
     ExtSensorsJoules=n/s ExtSensorsWatts=0 ExtSensorsTemp=n/s

## licences in use
$ j=$(alice sbatch --parsable -L matlab --wrap 'sleep 300'); settle $j RUNNING
  RUNNING
$ scontrol show licenses; scontrol -o show lic matlab
  LicenseName=matlab
      Total=2 Used=1 Free=1 Reserved=0 Remote=no
  LicenseName=matlab Total=2 Used=1 Free=1 Reserved=0 Remote=no

## a user does not see a closed partition or its nodes without --all
$ bob scontrol show partition dgx
  Partition dgx not found
  [exit 1]
$ bob scontrol show node dgx000
  Node dgx000 not found
  [exit 1]
$ bob scontrol -a show partition dgx | fields PartitionName
  PartitionName=dgx

## one task of a waiting array is shown as a job
$ j=$(alice sbatch --parsable -H -a 1-5 --wrap true); scontrol show job ${j}_3 | fields ArrayTaskId StdOut
  ArrayTaskId=3 StdOut=/home/work/slurm-7000001_3.out
$ scontrol show job ${j}_9
  Job 7000001_9 not found
  [exit 1]

## the tasks of an array that refuse alike share a line
$ j=$(alice sbatch --parsable -a 1-3 -t 10 --wrap 'sleep 300'); eventually $'R\nR\nR' squeue -h -o %t
  R
  R
  R
$ alice scontrol update JobId=$j TimeLimit=20
  7000001_1-3: Access/permission denied
  [exit 1]
$ scontrol resume "${j}_[1-2]"
  7000001_1-2: Job is not suspended
  [exit 1]
$ bob scontrol hold $j
  7000001_1-3: Invalid user id
  [exit 1]

## a job that has ended, never was, or is another user's cannot be held
$ a=$(alice sbatch --parsable -H --wrap true); bob scontrol hold $a
  Invalid user id for job 7000001
  slurm_suspend error: Invalid user id
  [exit 1]
$ scancel $a; settle $a CANCELLED; scontrol hold $a
  CANCELLED
  Job has already finished for job 7000001
  slurm_suspend error: Job has already finished
  [exit 1]
$ scontrol update JobId=$a Comment=late
  Job has already finished for job 7000001
  [exit 1]
$ scontrol release 999
  Invalid job id specified for job 999
  slurm_suspend error: Invalid job id specified
  [exit 1]

## jobs can be chosen by name
$ alice sbatch -Q -b now+1hour -J named --wrap true; alice sbatch -Q -H -J other --wrap true
$ alice scontrol hold Name=named; alice scontrol update JobName=named Comment=chosen; squeue -h -S i -o '%j %r %k'
  named JobHeldUser chosen
  other JobHeldUser (null)

## the size, place and labels of a waiting job can change
$ j=$(alice sbatch --parsable -H -t 60 --wrap true)
$ alice scontrol update JobId=$j Partition=m3g Gres=gpu:1 Licenses=matlab ReqNodeList=m3g000 ExcNodeList=m3g001; squeue -h -o '%P %b %W %n %x'
  m3g gres:gpu:1 matlab m3g000 m3g001
$ alice scontrol update JobId=$j NumCPUs=4; squeue -h -o %C
  4
$ alice scontrol update JobId=$j TimeLimit-=15 MailType=BEGIN StdOut=log Nice; scontrol show job $j | fields TimeLimit MailUser MailType StdOut Nice
  TimeLimit=00:45:00 MailUser=alice MailType=BEGIN StdOut=/home/work/log Nice=100

## an update that says nothing, or too little
$ j=$(alice sbatch --parsable -H --wrap true); scontrol update JobId=$j
  No changes specified
  [exit 1]
$ scontrol update JobId=$j Colour=red
  Update of this parameter is not supported: Colour=red
  Request aborted
  [exit 1]
$ scontrol update JobId=$j TimeLimit=soon
  scontrol: error: Invalid TimeLimit value
  [exit 1]
$ scontrol update NodeName=m3a000 State=DRAIN
  You must specify a reason when DOWNING or DRAINING a node. Request denied
  [exit 1]
$ scontrol update NodeName=nosuch State=RESUME
  slurm_update error: Invalid node name specified
  [exit 1]

## a node's features, weight and comment can change
$ scontrol update NodeName=m3a000 AvailableFeatures=haswell,new ActiveFeatures=haswell,new Weight=9 Comment=moved
$ scontrol show node m3a000 | fields AvailableFeatures ActiveFeatures Weight Comment
  AvailableFeatures=haswell,new ActiveFeatures=haswell,new Weight=9 Comment=moved

## a partition can be created, used and deleted
$ scontrol create PartitionName=new Nodes='m3i[000-001]' MaxTime=10 DefMemPerCPU=100 DenyAccounts=biology PreemptMode=OFF
$ scontrol show partition new
  PartitionName=new
     AllowGroups=ALL DenyAccounts=biology AllowQos=ALL
     AllocNodes=ALL Default=NO QoS=N/A
     DefaultTime=NONE DisableRootJobs=NO ExclusiveUser=NO GraceTime=0 Hidden=NO
     MaxNodes=UNLIMITED MaxTime=00:10:00 MinNodes=1 LLN=NO MaxCPUsPerNode=UNLIMITED
     Nodes=m3i[000-001]
     PriorityJobFactor=1 PriorityTier=1 RootOnly=NO ReqResv=NO OverSubscribe=NO
     OverTimeLimit=NONE PreemptMode=OFF
     State=UP TotalCPUs=72 TotalNodes=2 SelectTypeParameters=NONE
     JobDefaults=(null)
     DefMemPerCPU=100 MaxMemPerNode=UNLIMITED
     TRES=cpu=72,mem=360000M,node=2,billing=72
$ scontrol create PartitionName=new
  Error creating the partition: Invalid partition name specified
  [exit 1]
$ j=$(alice sbatch --parsable -H -p new --wrap true); scontrol delete PartitionName=new
  delete_partition PartitionName=new: Partition is in use
  [exit 1]
$ scancel $j; settle $j CANCELLED; scontrol delete PartitionName=new; scontrol show partition new
  CANCELLED
  Partition new not found
  [exit 1]

## commands can come from standard input
$ printf 'oneliner\nshow licenses\nnosuch\nquit\n' | scontrol
  scontrol: oneliner
  scontrol: show licenses
  LicenseName=matlab Total=2 Used=0 Free=2 Reserved=0 Remote=no
  scontrol: nosuch
  invalid keyword: nosuch
  scontrol: quit
  [exit 1]
