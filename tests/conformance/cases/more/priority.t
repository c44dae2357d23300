## sshare's fields
$ sacctmgr -i modify account physics set GrpTRESMins=cpu=1000,mem=4G >/dev/null; sacctmgr -i add user bob account=biology partition=comp >/dev/null
$ sshare -e
  Account           Cluster           EffectvUsage      FairShare
  GrpTRESMins       GrpTRESRaw        ID                LevelFS
  NormShares        NormUsage         Partition         RawShares
  RawUsage          TRESRunMins       User
$ sshare -l | head -n 2; sshare -m | head -n 2
  Account                    User  RawShares  NormShares    RawUsage   NormUsage  EffectvUsage  FairShare    LevelFS                    GrpTRESMins                    TRESRunMins
  -------------------- ---------- ---------- ----------- ----------- ----------- ------------- ---------- ---------- ------------------------------ ------------------------------
  Account                    User    Partition  RawShares  NormShares    RawUsage  EffectvUsage  FairShare
  -------------------- ---------- ------------ ---------- ----------- ----------- ------------- ----------
$ sshare -a -o account,user,cluster,partition,grptresmins%20,rawusage
  Account                    User    Cluster    Partition          GrpTRESMins    RawUsage
  -------------------- ---------- ---------- ------------ -------------------- -----------
  root                                    m3                                             0
   root                      root         m3                                             0
   biology                                m3                                             0
    biology                   bob         m3         comp                                0
    biology                 carol         m3                                             0
   physics                                m3                 cpu=1000,mem=4096           0
    physics                 alice         m3                                             0
    physics                   bob         m3                                             0
$ sshare -nP -A physics -o tresrunmins,grptresraw
  cpu=0,mem=0,energy=0,node=0,billing=0,fs/disk=0,vmem=0,pages=0,gres/gpu=0|cpu=0,mem=0,energy=0,node=0,billing=0,fs/disk=0,vmem=0,pages=0,gres/gpu=0
$ sshare -o colour
  sshare: error: Invalid field requested: "colour"
  [exit 1]

## sshare chooses users and accounts
$ sshare -nP -u bob,alice -o account,user
  root|
   biology|
    biology|bob
   physics|
    physics|alice
    physics|bob
$ sshare -np -Ua -o account,user
  root|root|
  biology|bob|
  biology|carol|
  physics|alice|
  physics|bob|
$ sshare -M m3 -n -A root -o account,user
  CLUSTER: m3
  root
   root                      root

## sprio's formats
$ busy=$(sbatch --parsable -p m3m --exclusive --wrap 'sleep 100'); settle $busy RUNNING
  RUNNING
$ job=$(alice sbatch --parsable -p m3m,scavenge --nice=5 --wrap true); bob sbatch -Q -p m3m --wrap true; bob sbatch -Q -H --wrap true
$ for options in -l -n -nl '-u bob'; do sprio $options | head -n 1; done
            JOBID PARTITION     USER   PRIORITY       SITE        AGE      ASSOC  FAIRSHARE    JOBSIZE  PARTITION        QOS        NICE                 TRES
            JOBID PARTITION PRIORITY   AGE        FAIRSHARE  JOBSIZE    PARTITION  QOS
            JOBID PARTITION     USER PRIORITY   AGE        ASSOC      FAIRSHARE  JOBSIZE    PARTITION  QOS        TRES
            JOBID PARTITION     USER   PRIORITY       SITE        AGE  FAIRSHARE    JOBSIZE  PARTITION        QOS
$ sprio -wl; sprio -wn
            JOBID PARTITION     USER   PRIORITY       SITE        AGE      ASSOC  FAIRSHARE    JOBSIZE  PARTITION        QOS        NICE                 TRES
          Weights                                        1       1000          0      10000       1000       1000      10000                           (null)
            JOBID PARTITION PRIORITY   AGE        FAIRSHARE  JOBSIZE    PARTITION  QOS
          Weights                      1000       10000      1000       1000       10000
$ sprio -o '%.9i %9r %u %N %p %P %S'
      JOBID PARTITION USER NICE PARTITION PARTITION SITE
    7000001 m3m       alice 5 1.0000000 1000 0
    7000001 scavenge  alice 5 1.0000000 1000 0
    7000002 m3m       bob 0 1.0000000 1000 0
$ sprio -h -S -u,-r -o '%u %r'
  bob m3m
  alice scavenge
  alice m3m
$ sprio -h -p scavenge -j $job -o %r
  scavenge
$ sprio -j 99; sprio -j x
  Unable to find jobs matching user/id(s) specified
  sprio: error: Invalid job id: x
  [exit 1]

## sreport's titles and columns
$ period='start=2020-01-01 end=2020-01-02T10:40'
$ sreport -t percent cluster utilization $period
  --------------------------------------------------------------------------------
  Cluster Utilization YYYY-MM-DDThh:mm:ss - YYYY-MM-DDThh:mm:ss
  Usage reported in Percentage of Total
  --------------------------------------------------------------------------------
    Cluster Allocate     Down PLND Dow     Idle  Planned Reported
  --------- -------- -------- -------- -------- -------- --------
$ sreport -T cpu,gres/gpu cluster utilization $period
  --------------------------------------------------------------------------------
  Cluster Utilization YYYY-MM-DDThh:mm:ss - YYYY-MM-DDThh:mm:ss
  Usage reported in TRES Minutes
  --------------------------------------------------------------------------------
    Cluster      TRES Name Allocate     Down PLND Dow     Idle  Planned Reported
  --------- -------------- -------- -------- -------- -------- -------- --------
$ sreport -T mem -t hourper cluster AccountUtilizationByUser tree $period
  --------------------------------------------------------------------------------
  Cluster/Account/User Utilization YYYY-MM-DDThh:mm:ss - YYYY-MM-DDThh:mm:ss (126000 secs)
  Usage reported in TRES Hours/Percentage of Total
  --------------------------------------------------------------------------------
    Cluster Account                  Login     Proper Name      TRES Name              Used
  --------- -------------------- --------- --------------- -------------- -----------------
$ sreport cluster UserUtilizationByAccount $period
  --------------------------------------------------------------------------------
  Cluster/User/Account Utilization YYYY-MM-DDThh:mm:ss - YYYY-MM-DDThh:mm:ss (126000 secs)
  Usage reported in CPU Minutes
  --------------------------------------------------------------------------------
    Cluster     Login     Proper Name         Account     Used   Energy
  --------- --------- --------------- --------------- -------- --------
$ sreport -t seconds user top topcount=3 $period
  --------------------------------------------------------------------------------
  Top 3 Users YYYY-MM-DDThh:mm:ss - YYYY-MM-DDThh:mm:ss (126000 secs)
  Usage reported in CPU Seconds
  --------------------------------------------------------------------------------
    Cluster     Login     Proper Name         Account     Used   Energy
  --------- --------- --------------- --------------- -------- --------
$ sreport -n user top; sreport colours
  invalid keyword: colours
  [exit 1]
