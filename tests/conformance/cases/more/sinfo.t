## the queries of Open OnDemand, Snakemake and stui
$ sinfo '-aho %F/%C'
   0/11/0/11/0/356/0/356
$ sinfo -hNO nodehost:10,gres:16,gresused:24,statelong -p m3g,dgx,m3m
  dgx000    gpu:V100:8      gpu:V100:0(IDX:N/A)     idle
  m3g000    gpu:V100:3      gpu:V100:0(IDX:N/A)     idle
  m3g001    gpu:V100:3      gpu:V100:0(IDX:N/A)     idle
  m3g020    gpu:V100:3      gpu:V100:0(IDX:N/A)     idle
  m3m000    (null)          gpu:0                   idle
$ sinfo -o %P | paste -sd' '; sinfo --format=%R --noheader | paste -sd' '
  PARTITION comp* short m3g m3m dgx scavenge
  comp short m3g m3m dgx scavenge

## a user does not see a partition that is closed to their groups, unless they ask
$ bob sinfo -h -o %R | paste -sd' '; bob sinfo -ah -o %R | paste -sd' '; carol sinfo -h -o %R | paste -sd' '
  comp short m3g m3m scavenge
  comp short m3g m3m dgx scavenge
  comp short m3g m3m dgx scavenge

## a partition with no node to show keeps its line
$ sinfo -p short,m3m -n m3m000; sinfo -p short -d
  PARTITION AVAIL  TIMELIMIT  NODES  STATE NODELIST
  short        up      30:00      0    n/a
  m3m          up 7-00:00:00      1   idle m3m000
  PARTITION AVAIL  TIMELIMIT  NODES  STATE NODELIST
  short        up      30:00      0    n/a

## a header runs over a narrow column only for the names of nodes
$ sinfo -p m3m -o '%.3N|%3N|%.3n|%.3l|%.3m'
  NODELIST|NOD|HOSTNAMES|TIM|MEM
  m3m|m3m|m3m|7-0|100

## a node that is both down and drained
$ scontrol update NodeName=m3a000 State=DRAIN Reason=first; scontrol update NodeName=m3a000 State=DOWN Reason=second
$ sinfo -h -N -n m3a000 -p short -O 'StateCompact:|,StateLong:|,StateComplete:|,Reason:|,UserLong:|'
  drain|drained|down+drain|second|root(0)|
$ sinfo -lR
  Day Mon DD hh:mm:ss YYYY
  REASON               USER         TIMESTAMP           STATE  NODELIST
  second               root(0)      YYYY-MM-DDThh:mm:ss drain  m3a000
$ scontrol update NodeName=m3a000 State=RESUME; eventually idle sinfo -h -p short -o %T
  idle

## the name of an inactive partition's state is cut by the default format
$ scontrol update PartitionName=short State=INACTIVE; sinfo -p short; sinfo -h -p short -o %a
  PARTITION AVAIL  TIMELIMIT  NODES  STATE NODELIST
  short     inact      30:00      2   idle m3a[000-001]
  inactive
$ scontrol update PartitionName=short State=UP

## there are no reservations
$ sinfo -T; scontrol show reservation
  No reservations in the system
  No reservations in the system
