## another user's array is refused once, by the name that was given
$ j=$(alice sbatch --parsable -a 1-3 --wrap 'sleep 300'); eventually $'R\nR\nR' squeue -h -o %t
  R
  R
  R
$ bob scancel $j
  scancel: error: Kill job error on job id 7000001: Access/permission denied
  [exit 210]
$ bob scancel "${j}_[1-2]"
  scancel: error: Kill job error on job id 7000001_[1-2]: Access/permission denied
  [exit 210]

## -v says what is done, and that a job had ended
$ a=$(alice sbatch --parsable -H --wrap true); scancel -v $a; settle $a CANCELLED
  scancel: Terminating job 7000001
  CANCELLED
$ scancel -v $a
  scancel: Terminating job 7000001
  scancel: error: Kill job error on job id 7000001: Job/step already completing or completed

## -i asks first
$ j=$(alice sbatch --parsable -H -J keep --wrap true); echo n | scancel -i $j; echo; squeue -h -o %j
  Cancel job_id=7000001 name=keep partition=comp [y/n]?
  keep
$ echo y | scancel -i $j; echo; squeue -h -o %j
  Cancel job_id=7000001 name=keep partition=comp [y/n]?

## bad values
$ scancel -s LOUD 1
  Unknown job signal: LOUD
  [exit 1]
$ scancel -u nosuch
  scancel: error: Invalid user name: nosuch
  [exit 1]
$ scancel -t asleep
  Invalid job state specified: asleep
  Valid job states are PENDING, RUNNING, and SUSPENDED
  [exit 1]
