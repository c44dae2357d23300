## reservations are shown whole
$ make() { scontrol create reservation "$@"; }
$ make ReservationName=daily StartTime=now Duration=60 Users=alice NodeCnt=2 Licenses=matlab:1 Flags=daily,magnetic,flex
  Reservation created: daily
$ make ReservationName=a-long-outage StartTime=now Duration=infinite Accounts=-biology Nodes=m3g001 Flags=maint,ignore_jobs
  Reservation created: a-long-outage
$ make ReservationName=licence StartTime=now Duration=60 Groups=dgx Licenses=matlab:1 Flags=license_only
  Reservation created: licence
$ scontrol show reservation daily; scontrol -o show reservation a-long-outage; scontrol show reservation licence
  ReservationName=daily StartTime=YYYY-MM-DDThh:mm:ss EndTime=YYYY-MM-DDThh:mm:ss Duration=01:00:00
     Nodes=m3a[000-001] NodeCnt=2 CoreCnt=48 Features=(null) PartitionName=comp Flags=FLEX,DAILY,MAGNETIC
     TRES=cpu=48
     Users=alice Groups=(null) Accounts=(null) Licenses=matlab:1 State=ACTIVE BurstBuffer=(null) Watts=n/a
     MaxStartDelay=(null)
  (blank)
  ReservationName=a-long-outage StartTime=YYYY-MM-DDThh:mm:ss EndTime=YYYY-MM-DDThh:mm:ss Duration=365-00:00:00 Nodes=m3g001 NodeCnt=1 CoreCnt=36 Features=(null) PartitionName=(null) Flags=MAINT,IGNORE_JOBS,SPEC_NODES TRES=cpu=36 Users=(null) Groups=(null) Accounts=-biology Licenses=(null) State=ACTIVE BurstBuffer=(null) Watts=n/a MaxStartDelay=(null)
  ReservationName=licence StartTime=YYYY-MM-DDThh:mm:ss EndTime=YYYY-MM-DDThh:mm:ss Duration=01:00:00
     Nodes=(null) NodeCnt=0 CoreCnt=0 Features=(null) PartitionName=(null) Flags=ANY_NODES
     TRES=(null)
     Users=(null) Groups=dgx Accounts=(null) Licenses=matlab:1 State=ACTIVE BurstBuffer=(null) Watts=n/a
     MaxStartDelay=(null)
$ sinfo -T | LC_ALL=C sort
  RESV_NAME         STATE           START_TIME             END_TIME     DURATION  NODELIST
  a-long-outage    ACTIVE  YYYY-MM-DDThh:mm:ss  YYYY-MM-DDThh:mm:ss  365-00:00:00  m3g001
  daily            ACTIVE  YYYY-MM-DDThh:mm:ss  YYYY-MM-DDThh:mm:ss     01:00:00  m3a[000-001]
  licence          ACTIVE  YYYY-MM-DDThh:mm:ss  YYYY-MM-DDThh:mm:ss     01:00:00  (null)
$ scontrol show licenses
  LicenseName=matlab
      Total=2 Used=0 Free=2 Reserved=2 Remote=no
$ scontrol show reservation other
  Reservation other not found
  [exit 1]

## reserved nodes say so
$ eventually $'m3a[000-001] resv reserved\nm3g001 maint maint' sh -c "sinfo -h -t resv,maint -o '%N %t %T' | sort"
  m3a[000-001] resv reserved
  m3g001 maint maint
$ scontrol show node m3a000,m3g001 | grep -o 'State=[^ ]*'
  State=IDLE+RESERVED
  State=IDLE+MAINTENANCE+RESERVED
$ for name in daily a-long-outage licence; do scontrol delete ReservationName=$name; done

## an update adds and takes away
$ scontrol create ReservationName=k StartTime=now+1hour Duration=10 Users=bob,alice Nodes=m3i000 Flags=weekly
  Reservation created: k
$ scontrol update reservation=k Duration+=5 Users-=bob Flags=magnetic; scontrol show res k | fields Duration Flags Users
  Reservation updated.
  Duration=00:15:00 Flags=WEEKLY,SPEC_NODES,MAGNETIC Users=alice
$ scontrol update reservation=k Flags-=weekly; scontrol show res k | fields Flags
  Reservation updated.
  Flags=SPEC_NODES,MAGNETIC
$ scontrol update reservation=other Duration=5
  Error updating the reservation: Requested reservation is invalid
  slurm_update error: Requested reservation is invalid
  [exit 1]
$ scontrol delete reservation=k; scontrol delete reservation=k
  delete_reservation reservation=k: Requested reservation is invalid
  [exit 1]

## a reservation that lacks something is refused
$ make Duration=60 Users=alice Nodes=m3i000
  scontrol: error: A start time must be given.  No reservation created.
  [exit 1]
$ make StartTime=now Users=alice Nodes=m3i000
  scontrol: error: An end time or duration must be given.  No reservation created.
  [exit 1]
$ make StartTime=now Duration=1 Nodes=m3i000
  scontrol: error: Either Users/Groups and/or Accounts must be specified.  No reservation created.
  [exit 1]
$ make StartTime=now Duration=1 Users=alice
  scontrol: error: CoreCnt, Nodes, NodeCnt, BurstBuffer, Licenses or Watts must be specified.  No reservation created.
  [exit 1]
$ make StartTime=now Duration=1 Users=zed Nodes=m3i000
  Error creating the reservation: Invalid user id
  [exit 1]
$ make StartTime=now Duration=1 Groups=zed Nodes=m3i000
  Error creating the reservation: Invalid group id
  [exit 1]
$ make StartTime=now Duration=1 Users=bob Groups=dgx NodeCnt=1
  scontrol: error: Users and Groups are mutually exclusive.  You can have one or the other, but not both.  No reservation created.
  [exit 1]
$ make StartTime=now Duration=x Users=bob Nodes=m3i000
  scontrol: error: Invalid duration Duration=x.  No reservation created.
  [exit 1]
$ make StartTime=now Duration=1 Users=bob Nodes=m3i000 Flags=xyz
  scontrol: error: Error parsing flags xyz.  No reservation created.
  [exit 1]
$ make StartTime=now Duration=1 Users=bob Nodes=m3i000 zone=1
  scontrol: error: Unknown parameter zone=1.  No reservation created.
  [exit 1]

## a job keeps its wish for few switches
$ job=$(sbatch --parsable -H --switches=1@2:00 --wrap true); scontrol show job $job | fields Switches
  Switches=1@00:02:00
$ scontrol update job=$job switches=2@1; squeue -j $job -O reqswitch,wait4switch
  REQ_SWITCH          WAIT4SWITCH
  2                   1:00
