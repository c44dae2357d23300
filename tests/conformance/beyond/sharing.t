## mail goes through MailProg when the site's programs are asked for, and a user's text stays text
$ printf '#!/bin/bash\n{ printf "[%%s]" "$@" "$SLURM_JOB_NAME" "$(sacct -nXPj $SLURM_JOB_ID -o State)"; echo; } >>/home/mails\n' >/home/mail
$ chmod +x /home/mail; printf 'MailProg=/home/mail\nMailDomain=example.org\n' >>$SLURM_CONF; scontrol reconfigure
$ alice sbatch -Q --wait --mail-type=ALL --wrap true; berth up --config $SLURM_CONF --site-programs >/dev/null
$ alice sbatch -Q --wait --mail-type=FAIL --mail-user='-f/home/x' -J '$(touch ran); "a"' --wrap 'exit 3'
  [exit 3]
$ eventually 1 grep -c . /home/mails; sed 's/00:00:0./T/' /home/mails; ls | grep -v slurm-
  1
  [-s][Slurm Job_id=7000001 Name=$(touch ran); "a" Failed, Run time T, FAILED, ExitCode 3][alice@example.org][$(touch ran); "a"][FAILED]
  [exit 1]

## in its grace time a preempted job's steps are warned, and then it is told why it ends
$ scontrol update PartitionName=scavenge GraceTime=2 PreemptMode=CANCEL
$ low=$(bob sbatch --parsable -p scavenge -c36 -o out --wrap 'srun sh -c "trap \"echo saved; exit\" TERM; echo up; sleep 100 & wait"; sleep 100')
$ eventually up cat out; alice srun -Q -p m3m echo the owner runs; grep -o 'saved\|DUE TO PREEMPTION' out; settle $low PREEMPTED
  up
  the owner runs
  saved
  DUE TO PREEMPTION
  PREEMPTED

## use, limits and reservations outlast a killed controller
$ echo PriorityDecayHalfLife=0 >>$SLURM_CONF; scontrol reconfigure; carol srun -Q -c8 sleep 1
$ sacctmgr -i modify user carol set MaxJobs=3 >/dev/null
$ scontrol create reservation ReservationName=kept StartTime=now+1hour Duration=60 Users=bob Nodes=m3a000 Flags=DAILY
  Reservation created: kept
$ show() { sshare -al; sacctmgr show assoc; scontrol show reservation; }; show >before
$ kill -9 $(cat $BERTH_STATE_DIR/controller.pid); berth up >/dev/null; show | diff before -
$ (($(sshare -nP -U -u carol -o RawUsage) >= 8))
$ scontrol delete ReservationName=kept

## what berth why advises starts the job
$ scontrol create reservation ReservationName=outage StartTime=now+3hours Duration=60 Users=root Flags=MAINT Nodes=ALL >/dev/null
$ job=$(alice sbatch --parsable --wrap 'sleep 100'); alice berth why $job | grep -o 'With --time=2:5.:00 or less it starts now' | tr 89 XX
  With --time=2:5X:00 or less it starts now
$ alice sh -c "$(alice berth why $job | sed -n 's/.*--time=.*`\(.*\)`.*/\1/p')"; squeue -h -o %T; scontrol delete ReservationName=outage
  RUNNING

## admins who work at once lose none of each other's changes
$ for i in $(seq 12); do sacctmgr -i add user guest$i account=physics >/dev/null & sacctmgr -i add coordinator account=physics names=$( ((i % 2)) && echo alice || echo bob) &>/dev/null & done; wait
$ sacctmgr -nP show user format=User | grep -c guest; sacctmgr -nP show account physics withcoord format=Coordinators
  12
  alice,bob
$ sacctmgr -i delete coordinator account=physics names=alice,bob >/dev/null

## under PrivateData a user sees their own, and a coordinator can still add a user
$ echo PrivateData=jobs,usage,users,nodes >>$SLURM_CONF; scontrol reconfigure
$ alice sbatch -Q -H --wrap true; bob sbatch -Q -H --wrap true; alice squeue -h -o %u; alice sacct -anXP -o User | sort -u; alice sshare -anP -o User | grep .
  alice
  alice
  alice
$ alice sinfo &>/dev/null
  [exit 1]
$ sacctmgr -i add coordinator account=physics names=alice >/dev/null; alice sacctmgr -i add user carol account=physics >/dev/null
$ sacctmgr -nP show user carol withassoc format=DefaultAccount,Account | sort
  biology|biology
  biology|physics

## the Monash example has its QOS, and takes a newcomer's job
$ cp -r "$EXAMPLES" /home/examples; mine() { BERTH_STATE_DIR=/home/bob/state bob "$@"; }
$ mine berth up --config /home/examples/monash-m3/slurm.conf >/dev/null
$ mine sacctmgr -nP show qos format=Name,Priority,MaxWall,MaxTRESPU,Preempt | sort
  irq|200|7-00:00:00||
  normal|50|7-00:00:00|cpu=200,gres/gpu=4|
  rtq|200|2-00:00:00|cpu=36,gres/gpu=4|irq
  shortq|250|00:30:00|cpu=280,gres/gpu=10|irq
$ mine sbatch -Q -q irq -p m3m -c36 --wrap 'sleep 100'; mine srun -Q -q rtq -p m3m printenv SLURM_JOB_ACCOUNT; mine sacct -nXPD -o QOS,State | head -n 1
  general
  irq|PREEMPTED
$ mine scancel --me; mine berth down >/dev/null
