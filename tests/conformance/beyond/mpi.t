## the example job runs unchanged, with the example modules
$ cp -r "$EXAMPLES" /home/examples; mpicc.openmpi -o /home/open /home/examples/monash-m3/program.c
$ login() { "$1" bash -c ". /usr/share/lmod/lmod/init/bash; module use /home/examples/modules; $2"; }
$ cp /home/open program; login alice 'sbatch -Q --wait /home/examples/monash-m3/job.sh'; sort output.*
  rank 0 of 4 on m3i000: pi is 3.14159265
  rank 1 of 4 on m3i000: pi is 3.14159265
  rank 2 of 4 on m3i001: pi is 3.14159265
  rank 3 of 4 on m3i001: pi is 3.14159265
$ printf '#!/bin/bash\nmodule load openmpi\nsrun ./program\n' >job.sh; login alice 'sbatch -Q --wait -N2 -o out job.sh'; sort out
  rank 0 of 2 on m3a000: pi is 3.14159265
  rank 1 of 2 on m3a001: pi is 3.14159265

## so it does on an ordinary user's cluster, whose nodes have no host names
$ mine() { BERTH_STATE_DIR=/home/bob/state bob "$@"; }; mine berth up --config /home/examples/monash-m3/slurm.conf >/dev/null
$ cp /home/open program; login mine 'sbatch -Q --wait /home/examples/monash-m3/job.sh'; sort output.*; mine berth down >/dev/null
  rank 0 of 4 on m3i000: pi is 3.14159265
  rank 1 of 4 on m3i000: pi is 3.14159265
  rank 2 of 4 on m3i001: pi is 3.14159265
  rank 3 of 4 on m3i001: pi is 3.14159265

## MPICH's mpiexec starts its ranks on the job's nodes
# It gives every rank its own variables, SLURMD_NODENAME among them.
$ printf '#!/bin/bash\nmodule load mpich\nmpicc -o program /home/examples/monash-m3/program.c\n' >job.sh
$ echo "timeout 60 mpiexec sh -c 'SLURMD_NODENAME=\$(hostname) exec ./program'" >>job.sh
$ login alice 'sbatch -Q --wait -n4 --ntasks-per-node=2 -C skylake -o out job.sh'; sort out
  rank 0 of 4 on m3i000: pi is 3.14159265
  rank 1 of 4 on m3i000: pi is 3.14159265
  rank 2 of 4 on m3i001: pi is 3.14159265
  rank 3 of 4 on m3i001: pi is 3.14159265

## PMIx serves an uneven cyclic layout on three nodes, with or without a full exchange
$ pmix() { login alice "BERTH_EMULATED=1 module load openmpi; $1 timeout 30 srun -Q --mpi=pmix $2"; }
$ pmix '' '-N3 -n5 -m cyclic /home/open' | sort
  rank 0 of 5 on m3a000: pi is 3.14159265
  rank 1 of 5 on m3a001: pi is 3.14159265
  rank 2 of 5 on m3i000: pi is 3.14159265
  rank 3 of 5 on m3a000: pi is 3.14159265
  rank 4 of 5 on m3a000: pi is 3.14159265
$ pmix 'OMPI_MCA_pmix_base_async_modex=1 OMPI_MCA_pmix_base_collect_data=0' '-N3 /home/open' | grep -c 'pi is 3.14159265'
  3

## MPI_Abort ends the step on every node, and leaves no files
$ mpicc.openmpi -x c -o quit - <<'END'
> #include <mpi.h>
> int main(int argc, char **argv) {
>   int rank;
>   MPI_Init(&argc, &argv);
>   MPI_Comm_rank(MPI_COMM_WORLD, &rank);
>   return rank == 1 ? MPI_Abort(MPI_COMM_WORLD, 7) : MPI_Barrier(MPI_COMM_WORLD);
> }
> END
$ pmix '' '-N2 -n3 ./quit' &>out; (($? > 0 && $? != 124)) && echo aborted; pgrep -u alice; squeue -h
  aborted
$ pmix '' '-N2 printenv PMIX_SERVER_TMPDIR' | xargs ls 2>&1 | grep -c 'No such file'
  2
