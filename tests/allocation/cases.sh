# The cases of tests/allocation/run. Each runs as root in a folder of alice's, with Slurm's commands on PATH.
# shellcheck shell=bash disable=SC2016

bin=/run/build/bin

# eventually COMMAND...
eventually() {
  local deadline=$((SECONDS + ${patience:-30}))
  until "$@" &>/dev/null; do
    ((SECONDS < deadline)) || { echo "gave up on: $*"; return 1; }
    sleep 0.1
  done
}

# same EXPECTED FOUND
same() { [[ $1 == "$2" ]] || { printf 'expected:\n%s\nfound:\n%s\n' "$1" "$2"; return 1; }; }

# refused WORDS COMMAND...
refused() {
  local said
  if said=$("${@:2}" 2>&1) || [[ $said != *"$1"* ]]; then
    printf 'expected a refusal with "%s", and found:\n%s\n' "$1" "$said"
    return 1
  fi
}

# allocate NAME OPTION... <COMMANDS: gives Slurm a job that starts Berth and runs the commands, and prints its id.
# Berth's srun comes first on PATH. The job's output is in NAME.log.
allocate() {
  {
    printf '%s\n' '#!/bin/bash' 'set -e' "PATH=$bin:\$PATH" 'berth up --allocation' 'eval "$(berth env)"'
    cat
  } | become "${user:-alice}" sbatch --parsable --output="$1.log" "${@:2}"
}

has_left() { [[ -z $(squeue --noheader --jobs="$1") ]]; }
slurm_state() { scontrol show job "$1" | sed -n 's/.*JobState=\([A-Z_]*\).*/\1/p'; }
completes() { eventually has_left "$1" && same COMPLETED "$(slurm_state "$1")"; }
nothing_runs() { ! pgrep --uid alice,bob --runstates D,R,S,T; }
# has_files COUNT PREFIX
has_files() { (($(compgen -G "$2*" | wc -l) == $1)); }

test_refusals() {
  refused 'needs a Slurm job' become alice $bin/berth up --allocation
  refused 'neither --config' become alice $bin/berth up --allocation --config /dev/null
  refused 'an ordinary user' salloc $bin/berth up --allocation
  refused "Slurm's srun is not on PATH" become alice salloc env PATH=$bin $bin/berth up --allocation

  become alice $bin/berth up >/dev/null
  become alice $bin/berth down >/dev/null
  refused 'not started with --allocation' become alice salloc $bin/berth up --allocation

  mkdir local
  refused 'is not shared with n' unshare --mount sh -c 'mount -t tmpfs -o uid=alice,mode=700 tmpfs local &&
    BERTH_STATE_DIR=$PWD/local/state become alice salloc --nodes=2 "$0" up --allocation' $bin/berth
}

test_a_cluster_of_the_nodes() {
  local job
  job=$(SBATCH_ACCOUNT=outer allocate job --nodelist='n[1-3]' --ntasks-per-node=1 --mem=300 <<'JOB'
sinfo --noheader --Node --format='%N %n %c %m' >nodes
sbatch --wait --output=variables --wrap 'env'
sbatch --wait --nodes=3 --output=inner --wrap 'srun hostname | sort'
srun --nodes=3 printenv SLURMD_NODENAME | sort >direct
sbatch --array=1-40 --output=/dev/null --wrap 'touch task.$SLURM_ARRAY_TASK_ID'
failing=$(sbatch --parsable --output=/dev/null --wrap 'exit 3')
sbatch --dependency=afterok:$failing --wrap true
berth wait --all
sacct -nXP -j $failing -o State,ExitCode >failure
berth down
pgrep --uid alice --list-name berth >left || true
JOB
  )
  completes "$job"
  same $'n1 n1 1 300\nn2 rack7 1 300\nn3 n3 1 300' "$(cat nodes)"
  same SLURM_JOB_ID=1 "$(grep -E '^(SLURM_JOB_ID|SLURM_NTASKS_PER_NODE|SLURM_MEM_PER_NODE|SBATCH_ACCOUNT)=' variables)"
  same $'n1\nn3\nrack7.example' "$(cat inner)"
  same $'n1\nn2\nn3' "$(cat direct)"
  has_files 40 task.
  same 'FAILED|3:0' "$(cat failure)"
  same '' "$(grep -v ' berth$' left)"
  refused 'run `berth up --allocation` in a Slurm job' become alice $bin/berth up
}

test_salloc_on_a_login_host() {
  become alice salloc --quiet --nodelist='n[3-4]' bash -ec '"$0" up --allocation >up.log; eval "$("$0" env)"
    srun --quiet --nodes=2 hostname | sort >hosts' $bin/berth
  same $'n3\nn4' "$(cat hosts)"
  eventually nothing_runs
}

test_two_at_once() {
  local first second bobs
  first=$(allocate first --nodelist='n[1-2]' <<<'touch up; until [ -e go ]; do sleep 0.1; done; srun --nodes=2 true')
  eventually test -e up
  second=$(allocate second --nodelist=n3 </dev/null)
  bobs=$(cd /home/bob && BERTH_STATE_DIR='' user=bob allocate job --nodelist='n[1-2]' <<<'srun --nodes=2 true')
  completes "$bobs"
  eventually has_left "$second"
  grep -q "is in use by Slurm's job $first, on n1" second.log
  touch go
  completes "$first"
  eventually nothing_runs
}

test_a_controller_that_dies() {
  local job
  job=$(allocate job --nodes=2 <<'JOB'
sbatch --nodes=2 --wrap 'until [ -e go ]; do sleep 0.1; done; srun true'
kill -KILL "$(cat state/controller.pid)"
touch go
berth wait 1
JOB
  )
  completes "$job"
}

# Submits jobs that wait for the file `go`, and that each meet a signal in another way. The last three find no free CPU.
start_work() {
  allocate first --nodelist='n[1-3]' --ntasks-per-node=2 <<'JOB'
job() { sbatch --output=/dev/null "${@:3}" --wrap "touch started.$1; $2; echo $1 >>ran"; }
hold='[ -e go ] || sleep 300'
berth wait "$(job early true --parsable)"
job wide "srun sh -c '$hold' || exit" --nodes=2
job strict "set -e; $hold"
job careless "$hold"
job trapping "trap 'exit 1' TERM; [ -e go ] || { sleep 300 & wait; }"
job unrecorded 'until [ -e finish ]; do sleep 0.1; done'
for each in 1 2 3; do job "waiting$each" true; done
berth wait --all
JOB
}

# finish_work NODES REQUEUED: every job runs to its end once, and those that were cut short are recorded as requeued.
finish_work() {
  local job
  eventually nothing_runs
  touch go finish
  job=$(allocate second --nodelist="$1" <<<'berth wait --all; sacct -nXDP -o State | sort | uniq -c | xargs >states')
  patience=15 completes "$job"
  same 'careless early strict trapping unrecorded waiting1 waiting2 waiting3 wide' "$(sort ran | xargs)"
  # A node that Slurm has yet to signal may be given a job from one that it has.
  local found
  read -ra found <states
  same '9 COMPLETED REQUEUED' "${found[*]:0:2} ${found[*]:3}"
  ((found[2] >= $2))
}

test_a_result_that_was_not_stored() {
  local job
  job=$(start_work)
  eventually has_files 6 started.
  sleep 3
  # One job completes, and the controller never hears of it.
  kill -STOP "$(cat state/controller.pid)"
  touch finish
  eventually grep -q unrecorded ran
  sleep 0.5
  kill -KILL "$(pgrep --parent 1 --uid alice --exact berth)" "$(cat state/controller.pid)"
  scancel "$job"
  finish_work n3,n4 4
}

test_scancel() {
  local job
  job=$(start_work)
  eventually has_files 6 started.
  sleep 3
  scancel "$job"
  finish_work n1,n4 5
}

test_time_limit() {
  local job
  job=$(start_work)
  eventually has_files 6 started.
  scontrol update JobId="$job" EndTime=now+3
  patience=100 eventually has_left "$job"
  same TIMEOUT "$(slurm_state "$job")"
  finish_work n2,n4 5
}

test_berth_down() {
  local job
  job=$(start_work)
  eventually has_files 6 started.
  refused 'only where it was started, on n1' become alice $bin/berth down
  become alice srun --jobid="$job" --overlap --nodes=1 --ntasks=1 --nodelist=n1 $bin/berth down >down.log 2>&1 || true
  finish_work n3,n4 5
}

test_a_flood_through_three_allocations() {
  local job nodes
  for nodes in n1,n2 n3,n4 n2,n3; do
    job=$(allocate "$nodes" --nodelist=$nodes --ntasks-per-node=2 <<'JOB'
[ -e ran ] || sbatch --array=1-1500 --output=/dev/null --wrap 'set -e; sleep 0.01; echo $SLURM_ARRAY_TASK_ID >>ran'
berth wait --all
sacct -nXP -j 1 -o State | sort | uniq -c | xargs >states
JOB
    )
    [[ $nodes != n2,n3 ]] || break
    eventually grep -q 'Berth is up' "$nodes.log"
    sleep 1
    scancel "$job"
    eventually nothing_runs
  done
  completes "$job"
  same '1500 COMPLETED' "$(cat states)"
  same 1500 "$(sort -u ran | wc -l)"
  # A task may be signalled between its last write and its exit: at most one for each CPU and each end.
  echo "      $(sort ran | uniq -d | wc -l) of 1500 ran twice"
  (($(wc -l <ran) <= 1508))
}

test_a_job_waits_for_an_allocation_that_suits_it() {
  local job
  job=$(allocate first --nodes=3 <<<'sbatch --nodes=3 --begin=now+2 --wrap "srun true"; berth down')
  completes "$job"
  job=$(allocate second --nodes=1 <<<'sleep 2; squeue --noheader --format=%T >waiting')
  completes "$job"
  same PENDING "$(cat waiting)"
  job=$(allocate third --nodes=3 <<<'berth wait 1')
  completes "$job"
}

test_the_guides_script() {
  local job
  # shellcheck disable=SC2154
  sed -n '/^```bash/,/^```$/{/^```/d;s/1-100000/1-20/;p}' "$here/../../docs/allocation.md" >sweep.sh
  printf '%s\n' '#!/bin/sh' 'echo >>ran' '[ $SLURM_ARRAY_TASK_ID != 7 ]' >simulate.sh
  for _ in first second; do job=$(PATH=$PATH:$bin become alice sbatch --parsable --output=sweep.log sweep.sh); done
  completes "$job"
  same 20 "$(wc -l <ran)"
  grep -q '1_7 .*FAILED' sweep.log
}

test_an_agent_that_dies() {
  local job
  job=$(allocate job --nodelist='n[1-2]' <<'JOB'
for _ in 1 2; do sbatch --wrap 'echo $PPID >started.$SLURMD_NODENAME; until [ -e go ]; do sleep 0.1; done'; done
berth wait 1 2
JOB
  )
  eventually test -s started.n2
  kill -KILL "$(ps -o ppid= -p "$(cat started.n2)" | xargs)"
  eventually test ! -e "/proc/$(cat started.n2)/cwd"
  touch go
  patience=90 completes "$job"
}
