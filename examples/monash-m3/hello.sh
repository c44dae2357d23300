#!/bin/bash
#SBATCH --job-name=hello
#SBATCH --ntasks=4
#SBATCH --ntasks-per-node=2
#SBATCH --constraint=skylake
#SBATCH --time=5
#SBATCH --output=hello.%j.out

echo "Job $SLURM_JOB_ID has $SLURM_NTASKS tasks on $SLURM_JOB_NODELIST, in partition $SLURM_JOB_PARTITION."
echo "This script runs on $SLURMD_NODENAME, whose features are $(sinfo -h -n "$SLURMD_NODENAME" -p "$SLURM_JOB_PARTITION" -o %f)."
sleep 2 # Long enough to be seen in squeue.
