## adding accounts says what is added
$ sacctmgr -i add account Lab1,lab2 parent=physics Description='The Lab' Organization=Uni
   Adding Account(s)
    lab1
    lab2
   Settings
    Description     = the lab
    Organization    = uni
   Associations
    A = lab1       C = m3
    A = lab2       C = m3
   Settings
    Parent        = physics
$ sacctmgr -i add account lab1 parent=physics
   Nothing new added.
  [exit 1]
$ sacctmgr show account
     Account                Descr                  Org
  ---------- -------------------- --------------------
     biology              biology              biology
        lab1              the lab                  uni
        lab2              the lab                  uni
     physics              physics              physics
        root default root account                 root

## adding users says what is added
$ sacctmgr -i add user alice account=lab1
   Associations =
    U = alice     A = lab1       C = m3
   Non Default Settings
$ sacctmgr -i add user daemon account=lab1,lab2 defaultaccount=lab2
   Adding User(s)
    daemon
   Settings =
    Default Account = lab2
   Associations =
    U = daemon    A = lab1       C = m3
    U = daemon    A = lab2       C = m3
   Non Default Settings
$ sacctmgr show user
        User   Def Acct     Admin
  ---------- ---------- ---------
       alice    physics      None
         bob    physics      None
       carol    biology      None
      daemon       lab2      None
        root       root Administ+

## an account that does not exist cannot be joined or be a parent
$ sacctmgr -i add user bin account=nosuch
   This account 'nosuch' doesn't exist.
          Contact your admin to add this account.
   No associations or wckeys created.
  [exit 1]
$ sacctmgr -i add account orphan parent=nosuch
   Parent account 'nosuch' doesn't exist on cluster m3
          Contact your admin to add this account.
   No associations created.
  [exit 1]
$ sacctmgr -i add user bin
   Need name of account to add user to.
  [exit 1]

## associations come as a tree
$ sacctmgr show assoc tree format=account,user,parentname,share,qos
  Account                    User ParentName     Share                  QOS
  -------------------- ---------- ---------- --------- --------------------
  root                                               1               normal
   root                      root                    1               normal
   biology                              root         1               normal
    biology                 carol                    1               normal
   physics                              root         1               normal
    physics                 alice                    1               normal
    physics                   bob                    1               normal
    lab1                             physics         1               normal
     lab1                   alice                    1               normal
     lab1                  daemon                    1               normal
    lab2                             physics         1               normal
     lab2                  daemon                    1               normal
$ sacctmgr show assoc account=lab2
     Cluster    Account       User  Partition     Share   Priority GrpJobs       GrpTRES GrpSubmit     GrpWall   GrpTRESMins MaxJobs       MaxTRES MaxTRESPerNode MaxSubmit     MaxWall   MaxTRESMins                  QOS   Def QOS GrpTRESRunMin
  ---------- ---------- ---------- ---------- --------- ---------- ------- ------------- --------- ----------- ------------- ------- ------------- -------------- --------- ----------- ------------- -------------------- --------- -------------
          m3       lab2                               1                                                                                                                                                             normal
          m3       lab2     daemon                    1                                                                                                                                                             normal
$ sacctmgr -nP show assoc account=physics withsubaccounts format=account,user
  physics|
  physics|alice
  physics|bob
  lab1|
  lab1|alice
  lab1|daemon
  lab2|
  lab2|daemon

## the queries of Snakemake and Open OnDemand
$ sacctmgr -n -s list user alice format=account%20
                  lab1
               physics
$ sacctmgr -nP show users withassoc format=account,qos where user=alice cluster=m3
  lab1|normal
  physics|normal

## the default columns of a QOS, and of a user's or an account's associations
$ sacctmgr show qos
        Name   Priority  GraceTime    Preempt   PreemptExemptTime PreemptMode                                    Flags UsageThres UsageFactor       GrpTRES   GrpTRESMins GrpTRESRunMin GrpJobs GrpSubmit     GrpWall       MaxTRES MaxTRESPerNode   MaxTRESMins     MaxWall     MaxTRESPU MaxJobsPU MaxSubmitPU     MaxTRESPA MaxJobsPA MaxSubmitPA       MinTRES
  ---------- ---------- ---------- ---------- ------------------- ----------- ---------------------------------------- ---------- ----------- ------------- ------------- ------------- ------- --------- ----------- ------------- -------------- ------------- ----------- ------------- --------- ----------- ------------- --------- ----------- -------------
      normal          0   00:00:00                                    cluster                                                        1.000000
$ sacctmgr -s show user carol
        User   Def Acct     Admin    Cluster    Account  Partition     Share   Priority MaxJobs MaxNodes  MaxCPUs MaxSubmit     MaxWall  MaxCPUMins                  QOS   Def QOS
  ---------- ---------- --------- ---------- ---------- ---------- --------- ---------- ------- -------- -------- --------- ----------- ----------- -------------------- ---------
       carol    biology      None         m3    biology                    1                                                                                      normal
$ sacctmgr -s show account biology
     Account                Descr                  Org    Cluster ParentName       User     Share   Priority GrpJobs GrpNodes  GrpCPUs  GrpMem GrpSubmit     GrpWall  GrpCPUMins MaxJobs MaxNodes  MaxCPUs MaxSubmit     MaxWall  MaxCPUMins                  QOS   Def QOS
  ---------- -------------------- -------------------- ---------- ---------- ---------- --------- ---------- ------- -------- -------- ------- --------- ----------- ----------- ------- -------- -------- --------- ----------- ----------- -------------------- ---------
     biology              biology              biology         m3       root                    1                                                                                                                                                          normal
     biology              biology              biology         m3                 carol         1                                                                                                                                                          normal
$ sacctmgr -nP show cluster format=cluster,qos
  m3|normal

## an unknown field
$ sacctmgr show user format=colour
  Unknown field 'colour'
  [exit 1]
