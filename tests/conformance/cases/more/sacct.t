## the list of fields, which AiiDA asks for whole
$ sacct --helpformat
  Account             AdminComment        AllocCPUS           AllocNodes
  AllocTRES           AssocID             AveCPU              AveCPUFreq
  AveDiskRead         AveDiskWrite        AvePages            AveRSS
  AveVMSize           BlockID             Cluster             Comment
  Constraints         ConsumedEnergy      ConsumedEnergyRaw   Container
  CPUTime             CPUTimeRAW          DBIndex             DerivedExitCode
  Elapsed             ElapsedRaw          Eligible            End
  ExitCode            Flags               GID                 Group
  JobID               JobIDRaw            JobName             Layout
  MaxDiskRead         MaxDiskReadNode     MaxDiskReadTask     MaxDiskWrite
  MaxDiskWriteNode    MaxDiskWriteTask    MaxPages            MaxPagesNode
  MaxPagesTask        MaxRSS              MaxRSSNode          MaxRSSTask
  MaxVMSize           MaxVMSizeNode       MaxVMSizeTask       McsLabel
  MinCPU              MinCPUNode          MinCPUTask          NCPUS
  NNodes              NodeList            NTasks              Partition
  Priority            QOS                 QOSRAW              Reason
  ReqCPUFreq          ReqCPUFreqGov       ReqCPUFreqMax       ReqCPUFreqMin
  ReqCPUS             ReqMem              ReqNodes            ReqTRES
  Reservation         ReservationId       Reserved            ResvCPU
  ResvCPURAW          Start               State               Submit
  SubmitLine          Suspended           SystemComment       SystemCPU
  Timelimit           TimelimitRaw        TotalCPU            TRESUsageInAve
  TRESUsageInMax      TRESUsageInMaxNode  TRESUsageInMaxTask  TRESUsageInMin
  TRESUsageInMinNode  TRESUsageInMinTask  TRESUsageInTot      TRESUsageOutAve
  TRESUsageOutMax     TRESUsageOutMaxNode TRESUsageOutMaxTask TRESUsageOutMin
  TRESUsageOutMinNode TRESUsageOutMinTask TRESUsageOutTot     UID
  User                UserCPU             WCKey               WCKeyID
  WorkDir
$ sacct -P -j 999 --format=$(sacct --helpformat | xargs | tr ' ' ,) | tr '|' '\n' | wc -l
  109

## the width of every column
$ sacct -o ALL -j 999
     Account    AdminComment  AllocCPUS AllocNodes  AllocTRES AssocID     AveCPU AveCPUFreq    AveDiskRead   AveDiskWrite   AvePages     AveRSS  AveVMSize          BlockID    Cluster        Comment         Constraints ConsumedEnergy ConsumedEnergyRaw           Container    CPUTime CPUTimeRAW DBIndex    DerivedExitCode    Elapsed ElapsedRaw            Eligible                 End ExitCode               Flags    GID     Group JobID        JobIDRaw        JobName    Layout  MaxDiskRead MaxDiskReadNode MaxDiskReadTask MaxDiskWrite MaxDiskWriteNode MaxDiskWriteTask MaxPages MaxPagesNode   MaxPagesTask     MaxRSS MaxRSSNode MaxRSSTask  MaxVMSize  MaxVMSizeNode  MaxVMSizeTask     McsLabel     MinCPU MinCPUNode MinCPUTask      NCPUS   NNodes        NodeList   NTasks  Partition   Priority        QOS QOSRAW                 Reason ReqCPUFreq ReqCPUFreqGov ReqCPUFreqMax ReqCPUFreqMin  ReqCPUS     ReqMem ReqNodes    ReqTRES          Reservation Reservat   Reserved    ResvCPU ResvCPURAW               Start      State              Submit           SubmitLine  Suspended   SystemComment  SystemCPU  Timelimit TimelimitR   TotalCPU TRESUsageInAve TRESUsageInMax TRESUsageInMaxNode TRESUsageInMaxTask TRESUsageInMin TRESUsageInMinNode TRESUsageInMinTask TRESUsageInTot TRESUsageOutAve TRESUsageOutMax TRESUsageOutMaxNode TRESUsageOutMaxTask TRESUsageOutMin TRESUsageOutMinNode TRESUsageOutMinTask TRESUsageOutTot    UID      User    UserCPU      WCKey    WCKeyID              WorkDir
  ---------- --------------- ---------- ---------- ---------- ------- ---------- ---------- -------------- -------------- ---------- ---------- ---------- ---------------- ---------- -------------- ------------------- -------------- ----------------- ------------------- ---------- ---------- ---------- --------------- ---------- ---------- ------------------- ------------------- -------- ------------------- ------ --------- ------------ ------------ ---------- --------- ------------ --------------- --------------- ------------ ---------------- ---------------- -------- ------------ -------------- ---------- ---------- ---------- ---------- -------------- -------------- ------------ ---------- ---------- ---------- ---------- -------- --------------- -------- ---------- ---------- ---------- ------ ---------------------- ---------- ------------- ------------- ------------- -------- ---------- -------- ---------- -------------------- -------- ---------- ---------- ---------- ------------------- ---------- ------------------- -------------------- ---------- --------------- ---------- ---------- ---------- ---------- -------------- -------------- ------------------ ------------------ -------------- ------------------ ------------------ -------------- --------------- --------------- ------------------- ------------------- --------------- ------------------- ------------------- --------------- ------ --------- ---------- ---------- ---------- --------------------
$ sacct -l -j 999
  JobID        JobIDRaw        JobName  Partition  MaxVMSize  MaxVMSizeNode  MaxVMSizeTask  AveVMSize     MaxRSS MaxRSSNode MaxRSSTask     AveRSS MaxPages MaxPagesNode   MaxPagesTask   AvePages     MinCPU MinCPUNode MinCPUTask     AveCPU   NTasks  AllocCPUS    Elapsed      State ExitCode AveCPUFreq ReqCPUFreqMin ReqCPUFreqMax ReqCPUFreqGov     ReqMem ConsumedEnergy  MaxDiskRead MaxDiskReadNode MaxDiskReadTask    AveDiskRead MaxDiskWrite MaxDiskWriteNode MaxDiskWriteTask   AveDiskWrite    ReqTRES  AllocTRES TRESUsageInAve TRESUsageInMax TRESUsageInMaxNode TRESUsageInMaxTask TRESUsageInMin TRESUsageInMinNode TRESUsageInMinTask TRESUsageInTot TRESUsageOutMax TRESUsageOutMaxNode TRESUsageOutMaxTask TRESUsageOutAve TRESUsageOutTot
  ------------ ------------ ---------- ---------- ---------- -------------- -------------- ---------- ---------- ---------- ---------- ---------- -------- ------------ -------------- ---------- ---------- ---------- ---------- ---------- -------- ---------- ---------- ---------- -------- ---------- ------------- ------------- ------------- ---------- -------------- ------------ --------------- --------------- -------------- ------------ ---------------- ---------------- -------------- ---------- ---------- -------------- -------------- ------------------ ------------------ -------------- ------------------ ------------------ -------------- --------------- ------------------- ------------------- --------------- ---------------

## the queries of submitit, Snakemake and Open OnDemand
$ a=$(alice sbatch --parsable -J uuid --mem=1536 -t 5 --wrap true); eventually $'uuid|COMPLETED\nbatch|COMPLETED' sacct -nP -j $a -o JobName,State
  uuid|COMPLETED
  batch|COMPLETED
$ b=$(alice sbatch --parsable -H -a 0-2%2 --wrap true); eventually PENDING sacct -nP -j $b -o State
  PENDING
$ sacct -o JobID,State,NodeList --parsable2 -j $a -j $b
  JobID|State|NodeList
  7000001|COMPLETED|m3a000
  7000001.batch|COMPLETED|m3a000
  7000002_[0-2%2]|PENDING|None assigned
$ sacct -X --parsable2 --clusters all --noheader --format=JobIdRaw,State --starttime now-1hour --endtime now --name uuid
  7000001|COMPLETED
$ sacct -j $a -n -X -o nodelist%-256; sacct -nu alice -j $a -o Account%20
  m3a000
               physics
               physics
$ sacct -P --delimiter ';' -n --units G -j $a -o User,Group,JobId,JobName,ReqMem,AllocCPUS,ReqCPUS,Timelimit,State,Partition,ReqTRES
  alice;alice;7000001;uuid;1.50G;1;1;00:05:00;COMPLETED;comp;billing=1,cpu=1,mem=1.50G,node=1
  ;;7000001.batch;batch;;1;1;;COMPLETED;;
$ sacct -nP -j $a.batch -o JobID,NTasks,NNodes,AllocTRES
  7000001.batch|1|1|cpu=1,mem=1.50G,node=1

## filters by partition, node, account and group
$ a=$(alice sbatch --parsable -J pick -p m3m --wrap true) b=$(carol sbatch --parsable -J pick -w m3h000 --wrap true)
$ eventually $'pick|COMPLETED\npick|COMPLETED' sacct -nXP -j $a,$b -o JobName,State
  pick|COMPLETED
  pick|COMPLETED
$ for f in '-r m3m' '-N m3h000' '-A biology' '-g alice'; do echo $f: $(sacct -nXP -S now-1hour --name=pick $f -o User); done
  -r m3m: alice
  -N m3h000: carol
  -A biology: carol
  -g alice: alice

## a requeued job's earlier attempt shows only with -D
$ j=$(alice sbatch --parsable -o out --wrap 'echo started; exec sleep 300'); eventually started cat out
  started
$ scontrol requeuehold $j; eventually $'REQUEUED\nPENDING' sacct -DnXP -j $j -o State
  REQUEUED
  PENDING
$ sacct -nXP -j $j -o State
  PENDING

## bad values
$ sacct -s asleep
  sacct: fatal: unrecognized job state value 'asleep'
  [exit 1]
$ sacct -j abc
  sacct: fatal: Bad job/step specified: abc
  [exit 1]
$ sacct -u nosuch
  sacct: error: Invalid user id: nosuch
  [exit 1]
