## times and node lists run over a column that is aligned right, and are cut in one that is aligned left
$ j=$(alice sbatch --parsable -t 2-12 -w 'm3a[000-001]' --wrap 'sleep 300'); settle $j RUNNING
  RUNNING
$ squeue -o '%.4l|%4l|%.4N|%4N|%.4R|%.4n|%.4j|%.4u'
  TIME|TIME|NODELIST|NODE|NODELIST(REASON)|REQ_|NAME|USER
  2-12:00:00|2-12|m3a[000-001]|m3a[|m3a[000-001]|m3a[000-001]|wrap|alic

## every request field of a waiting job
$ alice sbatch -Q -H -J fit -p m3g -N2 --ntasks-per-node=2 -c3 -t 90 --time-min=30 --mem-per-cpu=1536 --gres=gpu:V100:1 --contiguous --no-requeue --wrap true
$ squeue -h -O 'MinCpus:|,NumCPUs:|,NumTasks:|,NTPerNode:|,MinMemory:|,MinTime:|,Contiguous:|,Requeue:|,RestartCnt:|,SCT:|,OverSubscribe:|'
  6|12|4|2|1.50G|30:00|1|0|0|*:*:*|OK|
$ squeue -h -O 'tres-alloc:|,tres-per-node:|,tres-per-job:|,BatchHost:|,StdIn:|,StdOut:|,Cluster:|,Deadline:|,EligibleTime:|'
  cpu=12,mem=18G,node=2,billing=12,gres/gpu=2|gres:gpu:V100:1|N/A|n/a|/dev/null|/home/work/slurm-7000001.out|m3|N/A|N/A|
$ squeue -h --noconvert -o %m
  1536M

## Open OnDemand's query has a suffix after each field and ends in a comma
$ alice sbatch -Q -H -J ood -t 10 --comment=note --wrap true
$ squeue --all --states=all --noconvert -n ood -O "$(printf '%s:;,' Account JobID BatchHost MinCpus NumCPUs MinTmpDisk NumNodes EndTime Dependency Feature ArrayJobID GroupName GroupID OverSubscribe Sockets JobArrayID Cores Name Threads Comment ArrayTaskID TimeLimit TimeLeft MinMemory TimeUsed ReqNodes NodeList Command Contiguous QOS Partition PriorityLong Reason StartTime StateCompact State UserName UserID Reservation SubmitTime WCKey Licenses CoreSpec Nice SchedNodes SCT WorkDir tres-alloc tres-per-node)"
  ACCOUNT;JOBID;EXEC_HOST;MIN_CPUS;CPUS;MIN_TMP_DISK;NODES;END_TIME;DEPENDENCY;FEATURES;ARRAY_JOB_ID;GROUP;GROUP;OVER_SUBSCRIBE;SOCKETS_PER_NODE;JOBID;CORES_PER_SOCKET;NAME;THREADS_PER_CORE;COMMENT;ARRAY_TASK_ID;TIME_LIMIT;TIME_LEFT;MIN_MEMORY;TIME;REQ_NODES;NODELIST;COMMAND;CONTIGUOUS;QOS;PARTITION;PRIORITY;REASON;START_TIME;ST;STATE;USER;UID;RESERVATION;SUBMIT_TIME;WCKEY;LICENSES;CORE_SPEC;NICE;SCHEDNODES;S:C:T;WORK_DIR;TRES_ALLOC;TRES_PER_NODE;
  physics;7000001;n/a;1;1;0;1;N/A;(null);(null);7000001;alice;5001;OK;*;7000001;*;ood;*;note;N/A;10:00;10:00;1024M;0:00;;;(null);0;normal;comp;0;JobHeldUser;N/A;PD;PENDING;alice;5001;(null);YYYY-MM-DDThh:mm:ss;(null);(null);N/A;0;(null);*:*:*;/home/work;cpu=1,mem=1G,node=1,billing=1;N/A;

## the queries of Nextflow, AiiDA, turm and stui
$ j=$(alice sbatch --parsable -H -a 1-3%2 -J many -o 'log.%A_%a' --wrap true)
$ squeue --noheader -o '%i %t' -t all -u alice -n many
  7000001_[1-3%2] PD
$ SLURM_TIME_FORMAT=standard squeue --noheader -o '%i^^^%t^^^%r^^^%B^^^%u^^^%D^^^%C^^^%R^^^%P^^^%l^^^%M^^^%S^^^%j^^^%V' --jobs=$j,$j
  7000001_[1-3%2]^^^PD^^^JobHeldUser^^^n/a^^^alice^^^1^^^1^^^(JobHeldUser)^^^comp^^^1-00:00:00^^^0:00^^^N/A^^^many^^^YYYY-MM-DDThh:mm:ss
$ squeue --array --noheader --Format 'jobid:###,name:###,stdout:###,ArrayTaskID:###,NodeList:###,NodeList:###'
  7000001###many###/home/work/log.%A_%a###1#########
  7000001###many###/home/work/log.%A_%a###2#########
  7000001###many###/home/work/log.%A_%a###3#########
$ squeue --noheader --all --format='%A|%i|%F|%K|%C|%j|%P|%r|%u|%y|%T|%M|%b|%N'
  7000001|7000001_[1-3%2]|7000001|1-3%2|1|many|comp|JobHeldUser|alice|0|PENDING|0:00|N/A|

## some tasks of a waiting array can be asked for
$ j=$(alice sbatch --parsable -H -a 1-6 --wrap true)
$ squeue -h -j ${j}_3 -o %i; squeue -h -j ${j}_3,${j}_4 -o %i; squeue -h -j ${j}_9 -o %i
  7000001_3
  7000001_[3-4]

## -P gives a line for each partition of a waiting job
$ alice sbatch -Q -H -p comp,short -t 5 --wrap true
$ squeue -h -o %P; squeue -h -P -o %P
  comp,short
  comp
  short

## -s lists the batch step
$ j=$(alice sbatch --parsable -w m3c000 --wrap 'sleep 300'); settle $j RUNNING
  RUNNING
$ eventually $j.batch squeue -hs -o %i; squeue -s -o '%i %j %P %u %N %l'
  7000001.batch
  STEPID NAME PARTITION USER NODELIST TIME_LIMIT
  7000001.batch batch comp alice m3c000 UNLIMITED

## a job that waits for a drained node names it
$ scontrol update NodeName=m3a001 State=DRAIN Reason=fan
$ j=$(alice sbatch --parsable -w m3a001 --wrap true); eventually 'ReqNodeNotAvail, UnavailableNodes:m3a001' squeue -h -o %r
  ReqNodeNotAvail, UnavailableNodes:m3a001
$ scontrol show job $j | fields Reason
  Reason=ReqNodeNotAvail,_UnavailableNodes:m3a001
$ scancel $j; scontrol update NodeName=m3a001 State=RESUME

## a bad name in a filter or a format
$ squeue -h -u nosuch
  squeue: error: Invalid user: nosuch
$ squeue -w nosuch
  squeue: error: Invalid node name nosuch
  [exit 1]
$ squeue -O Colour,JobID
  squeue: error: Invalid job format specification: Colour
  JOBID
$ squeue -M m3 -o %i
  CLUSTER: m3
  JOBID
