## srun inherits the job's --cpus-per-task
$ alice sbatch -Q --wait -n2 -c3 -o out --wrap 'srun --exact -n1 printenv SLURM_CPUS_PER_TASK SLURM_CPUS_ON_NODE'; cat out
  3
  3

## a slow reader slows the tasks, and no buffer grows
$ mkfifo pipe; alice srun -Q sh -c 'while head -c 1M /dev/zero; do echo >>megabytes; done' >pipe 2>/dev/null & exec 7<pipe
$ head -c 3M <&7 | wc -c; sleep 1; (($(wc -l <megabytes) <= 4)) && echo held back
  3145728
  held back
$ exec 7<&-; wait $!; echo $?; eventually '' squeue -h
  141

## every byte arrives, both ways
$ head -c 20M /dev/urandom >data; alice srun -Q cat <data | cmp - data
$ alice srun -Q -N3 sha1sum <data | uniq | cmp - <(sha1sum <data)
$ alice srun -Q -l -N2 -n8 seq 20000 | awk '$2 != ++seen[$1] { print "out of order:", $0; exit } END { print NR }'
  160000

## a killed srun leaves no tasks and no allocation
$ become alice srun -Q -N2 sh -c 'setsid sleep 300 & echo up >>ready; sleep 300' & eventually 2 grep -c up ready
  2
$ disown; kill -KILL $!; eventually '' squeue -h; pgrep -u alice -r R,S,D
  [exit 1]

## a killed srun inside a job ends its step alone
$ job=$(alice sbatch --parsable -o out --wrap 'srun sh -c "echo up >ready; sleep 300" & echo $! >pid; wait; srun echo next')
$ eventually up cat ready; kill -KILL $(cat pid); settle $job COMPLETED; tail -n 1 out; sacct -nP -j $job -o State | cut -d' ' -f1 | xargs
  up
  COMPLETED
  next
  COMPLETED COMPLETED CANCELLED COMPLETED

## srun goes on through restarts of both daemons, and loses no line
$ alice srun -Q -l -N2 sh -c 'i=0; until [ -e stop ]; do echo $((i += 1)); sleep 0.01; done; echo $i >>counts' >out &
$ eventually '0: 1' grep -x '0: 1' out
  0: 1
$ for daemon in agent controller agent; do kill -KILL $(cat $BERTH_STATE_DIR/$daemon.pid); sleep 0.1; berth up >/dev/null; done
$ touch stop; wait $!
$ awk '$2 != ++seen[$1] { print "out of order:", $0; exit }' out; echo $(($(paste -sd+ counts) - $(wc -l <out)))
  0

## --pty follows the window, passes Ctrl-C to the task, and restores the terminal
$ cat >drive.py <<'PY'
> import fcntl, os, pty, struct, termios
> def resize(rows, columns):
>     fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))
> def until(text, seen=b""):
>     while text.encode() not in seen:
>         seen += os.read(terminal, 999)
>     print(text)
> task = 'trap "stty size" WINCH; trap "echo interrupted; exit 5" INT; stty size; while :; do sleep 0.05; done'
> child, terminal = pty.fork()
> if child == 0:
>     os.execlp("sh", "sh", "-c", 'read go; was=$(stty -g); srun --pty sh -c "$0"; echo status $? $([ $was = $(stty -g) ] && echo restored)', task)
> resize(24, 80); os.write(terminal, b"\n"); until("24 80")
> resize(50, 132); until("50 132")
> os.write(terminal, b"\x03"); until("status 5 restored")
> PY
$ alice timeout 20 /usr/bin/python3 drive.py
  24 80
  50 132
  status 5 restored

## nobody else can run a step in a job, measure it or send it a file
$ job=$(alice sbatch --parsable -o /dev/null --wrap 'sleep 300'); settle $job RUNNING; echo x >file
  RUNNING
$ bob srun --jobid=$job touch entered 2>/dev/null || echo refused; bob sbcast -j $job file sent 2>/dev/null || echo refused
  refused
  refused
$ bob sstat -an -j $job 2>/dev/null; ls
  file

## sbcast gives each node a whole copy, as the job's owner
$ head -c 9M /dev/urandom >data; chmod 755 data; alice salloc -Q -w 'm3a[000-001]' sbcast data copy.%N
$ for copy in copy.*; do cmp data $copy && stat -c '%n %U %a' $copy; done
  copy.m3a000 alice 755
  copy.m3a001 alice 755
$ alice salloc -Q sbcast -f data /home/bob/data 2>&1 | grep -o 'Permission denied'
  Permission denied

## sacct has what a step used, however short it was
$ job=$(alice sbatch --parsable --wait --mem=20G -t 1-0 -o out --wrap 'srun dd if=/dev/urandom of=/dev/null bs=100M count=1')
$ sacct -nP -j $job.0 -o JobID,MaxRSS,TotalCPU --units=M | awk -F'|' '/\.0\|/ { print ($2 + 0 >= 100 && $2 + 0 < 110), ($3 != "00:00:00") }'
  1 1

## seff suggests a request that the job then runs with
$ advice=$(alice seff $job | sed -n 's/^Next time: //p'); echo $advice
  --time=00:05:00 --mem=200M
$ alice srun -Q $advice dd if=/dev/urandom of=/dev/null bs=100M count=1 status=none

## a task's GPUs are its own
$ alice srun -Q -l -p m3g -w m3g000 -n3 --gpus-per-task=1 printenv CUDA_VISIBLE_DEVICES | sort
  0: 0
  1: 1
  2: 2
