## adding a QOS says what is set
$ sacctmgr -i add qos gold Priority=5 MaxWall=60 MaxTRESPerUser=cpu=4,mem=2G GrpJobs=3 Flags=NoDecay,DenyOnLimit,OverPartQOS UsageFactor=2 GraceTime=30 PreemptMode=cancel Preempt=normal MaxJobsPU=2 MaxSubmitJobsPA=9 MinTRES=cpu=1 GrpTRES=cpu=1,mem=1500,billing=3 GrpWall=5 MaxTRESMins=cpu=4 PreemptExemptTime=5 LimitFactor=2
   Adding QOS(s)
    gold
   Settings
    Description    = gold
    Flags                    = DenyOnLimit,OverPartQOS,NoDecay
    GraceTime                = 30
    GrpJobs                  = 3
    GrpTRES                  = billing=3,cpu=1,mem=1500M
    GrpWall                  = 00:05:00
    MaxJobsPerUser = 2
    MaxSubmitJobsPerAccount  = 9
    MaxTRESPerUser           = cpu=4,mem=2G
    MinTRESPerJob            = cpu=1
    MaxTRESMins              = cpu=4
    MaxWall                  = 01:00:00
    Preempt                  = normal
    PreemptMode              = CANCEL
    PreemptExemptTime        = 00:05:00
    Priority                 = 5
    UsageFactor              = 2.0000
    LimitFactor              = 2.0000
$ sacctmgr -i add qos silver
   Adding QOS(s)
    silver
   Settings
    Description    = silver
$ sacctmgr -i add qos silver
   Nothing new added.
  [exit 1]
$ sacctmgr -P show qos gold
  Name|Priority|GraceTime|Preempt|PreemptExemptTime|PreemptMode|Flags|UsageThres|UsageFactor|GrpTRES|GrpTRESMins|GrpTRESRunMins|GrpJobs|GrpSubmit|GrpWall|MaxTRES|MaxTRESPerNode|MaxTRESMins|MaxWall|MaxTRESPU|MaxJobsPU|MaxSubmitPU|MaxTRESPA|MaxJobsPA|MaxSubmitPA|MinTRES
  gold|5|00:00:30|normal|00:05:00|cancel|DenyOnLimit,OverPartQOS,NoDecay||2.000000|billing=3,cpu=1,mem=1500M|||3||00:05:00|||cpu=4|01:00:00|cpu=4,mem=2G|2||||9|cpu=1
$ sacctmgr -P show qos gold format=name,limitfactor,grpcpus,maxcpuspu,maxjobs,descr,mincpus,grpmem
  Name|LimitFactor|GrpCPUs|MaxCPUsPU|MaxJobs|Descr|MinCPUs|GrpMem
  gold|2.000000|1|4|2|gold|1|1500

## adding an account or a user says what is set
$ sacctmgr -i add account optics parent=physics Fairshare=5 MaxJobs=3 GrpTRES=cpu=10,mem=2G qos=gold,normal DefaultQOS=gold Priority=4 MaxWall=60 GrpSubmit=2 MaxNodes=2
   Adding Account(s)
    optics
   Settings
    Description     = Account Name
    Organization    = Parent/Account Name
   Associations
    A = optics     C = m3
   Settings
    Fairshare     = 5
    GrpSubmitJobs = 2
    GrpTRES       = cpu=10,mem=2G
    MaxJobs       = 3
    MaxTRES       = node=2
    MaxWall       = 01:00:00
    Parent        = physics
    Priority      = 4
    QOS           = gold,normal
    DefQOS        = gold
$ sacctmgr -i add user alice account=optics partition=comp,short Fairshare=parent qos+=silver
   Associations =
    U = alice     A = optics     C = m3         P = comp
    U = alice     A = optics     C = m3         P = short
   Non Default Settings
    Fairshare     = parent
    QOS           = +silver
$ sacctmgr -i add user daemon account=optics AdminLevel=Operator MaxJobs=2
   Adding User(s)
    daemon
   Settings =
    Admin Level     = Operator
   Associations =
    U = daemon    A = optics     C = m3
   Non Default Settings
    MaxJobs       = 2
$ sacctmgr -P show assoc account=optics format=user,partition,share,priority,maxjobs,maxtres,grptres,qos,defaultqos
  User|Partition|Share|Priority|MaxJobs|MaxTRES|GrpTRES|QOS|Def QOS
  ||5|4|3|node=2|cpu=10,mem=2G|gold,normal|gold
  alice|comp|parent|4|3|node=2||gold,normal,silver|gold
  alice|short|parent|4|3|node=2||gold,normal,silver|gold
  daemon||1|4|2|node=2||gold,normal|gold
$ sacctmgr -P show assoc account=optics woplimits format=user,partition,priority,maxjobs,qos
  User|Partition|Priority|MaxJobs|QOS
  ||4|3|gold,normal
  alice|comp|||silver
  alice|short|||silver
  daemon|||2|

## modify says what it changes
$ sacctmgr -i modify user bob set MaxJobs=2
   Modified user associations...
    C = m3         A = physics              U = bob
$ sacctmgr -i modify user alice where partition=comp set MaxWall=30
   Modified user associations...
    C = m3         A = optics               U = alice     P = comp
$ sacctmgr -i modify user bob set AdminLevel=Operator
   Modified users...
    bob
$ sacctmgr -i modify account optics set Description=lenses Fairshare=2
   Modified accounts...
    optics
   Modified account associations...
    C = m3         A = optics of physics
$ sacctmgr -i modify account optics set parent=biology; sacctmgr -nP show assoc account=optics format=account,parentname | head -n 1
   Modified account associations...
    C = m3         A = optics of physics
  optics|biology
$ sacctmgr -i modify qos silver set Priority=3 Flags+=NoReserve; sacctmgr -nP show qos silver format=priority,flags
   Modified qos...
    silver
  3|NoReserve
$ sacctmgr -i modify account optics set RawUsage=0
  No cluster specified, resetting on local cluster m3
$ sacctmgr -i modify cluster m3 set MaxSubmitJobs=50 >/dev/null; sacctmgr -nP show assoc user=carol format=maxsubmit
  50

## a bad modification is refused
$ sacctmgr -i modify user nobody set MaxJobs=1
   Nothing modified
  [exit 1]
$ sacctmgr -i modify user alice set
   You didn't give me anything to set
  [exit 1]
$ sacctmgr -i modify user alice set Colour=1
   Unknown option: Colour=1
   Use keyword 'where' to modify condition
  [exit 1]
$ sacctmgr -i modify user alice set MaxJobs=x
  sacctmgr: error: Invalid value for MaxJobs (x)
   Unknown option: MaxJobs=x
   Use keyword 'where' to modify condition
  [exit 1]
$ sacctmgr -i modify user alice set DefaultQOS=nothing
  You gave a bad default qos 'nothing'.  Use 'list qos' to get complete list.
  [exit 1]
$ sacctmgr -i modify user bob set DefaultAccount=optics
   Can't modify because these users aren't associated with new default account 'optics'...
    U = bob C = m3
  [exit 1]
$ sacctmgr -i modify account optics set parent=nowhere
   Parent Account nowhere doesn't exist.
  [exit 1]

## coordinators come and go
$ sacctmgr -i add coordinator account=physics names=bob
   Adding Coordinator User(s)
    bob
   To Account(s) and all sub-accounts
    physics
$ sacctmgr -i add coordinator account=physics names=zed
   You specified a non-existent user 'zed'.
  [exit 1]
$ sacctmgr -nP show user bob withcoord
  bob|physics|Operator|physics
$ sacctmgr -i delete coordinator account=physics names=bob
   Removing Coordinators with user name
    bob
   From Account(s)
    physics
   Removed Coordinators (sub accounts not listed)...
    U = bob       A = physics
$ sacctmgr -i delete coordinator account=physics names=bob
   Removing Coordinators with user name
    bob
   From Account(s)
    physics
   Nothing removed
  [exit 1]

## delete says what goes
$ sacctmgr -i delete qos gold
   Associations listed below have these as their Default QOS.
    DefQOS = gold       C = m3         A = optics
   Please either remove the qos' listed above from list and resubmit,
   or change the default qos to remove the qos.
   Changes Discarded
  [exit 1]
$ sacctmgr -i delete user alice account=optics partition=short
   Deleting user associations...
    C = m3         A = optics     U = alice     P = short
$ sacctmgr -i delete user daemon account=optics
   Deleting user associations...
    C = m3         A = optics     U = daemon
   Deleting users (No Associations)...
    daemon
$ sacctmgr -i delete account optics
   Deleting accounts...
    optics
$ sacctmgr -i delete qos gold,silver
   Deleting QOS(s)...
    gold
    silver
$ sacctmgr -i delete qos gold
   Nothing deleted
  [exit 1]
$ sacctmgr -i delete user
   No conditions given to remove, not executing.
  [exit 1]
$ sacctmgr -i delete account root
   You are not allowed to remove the root account.
   Use remove cluster instead.
  [exit 1]

## a dump brings back what was deleted
$ sacctmgr -i modify account biology set GrpTRES=cpu=8,mem=4G MaxWall=90 Description='wet lab' >/dev/null
$ sacctmgr -Q dump m3 file=m3.cfg; grep biology m3.cfg
  sacctmgr: Cluster - 'm3':Fairshare=1:MaxSubmitJobs=50:QOS='normal'
  sacctmgr: Parent - 'root'
  sacctmgr: User - 'root':DefaultAccount='root':AdminLevel='Administrator':Fairshare=1
  sacctmgr: Account - 'biology':Description='wet lab':Organization='biology':Fairshare=1:GrpTRES=cpu=8,mem=4G:MaxWallDurationPerJob=90
  sacctmgr: Account - 'physics':Description='physics':Organization='physics':Fairshare=1
  sacctmgr: Parent - 'biology'
  sacctmgr: User - 'carol':DefaultAccount='biology':Fairshare=1
  sacctmgr: Parent - 'physics'
  sacctmgr: User - 'alice':DefaultAccount='physics':Fairshare=1
  sacctmgr: User - 'bob':DefaultAccount='physics':AdminLevel='Operator':Fairshare=1:MaxJobs=2
  Account - 'biology':Description='wet lab':Organization='biology':Fairshare=1:GrpTRES=cpu=8,mem=4G:MaxWallDurationPerJob=90
  Parent - 'biology'
  User - 'carol':DefaultAccount='biology':Fairshare=1
$ sacctmgr -i delete user carol; sacctmgr -i delete account biology
   Deleting users...
    carol
   Deleting accounts...
    biology
$ sacctmgr -Qi load m3.cfg 2>/dev/null | head -n 1
  For cluster m3
$ sacctmgr -nP show assoc account=biology format=user,grptres,maxwall
  |cpu=8,mem=4G|01:30:00
  carol||01:30:00
$ sacctmgr dump; sacctmgr dump other
   We need a cluster to dump.
   Cluster other doesn't exist.
  [exit 1]

## the resources that are tracked
$ sacctmgr show tres
      Type            Name     ID
  -------- --------------- ------
       cpu                      1
       mem                      2
    energy                      3
      node                      4
   billing                      5
        fs            disk      6
      vmem                      7
     pages                      8
      gres             gpu   1001
