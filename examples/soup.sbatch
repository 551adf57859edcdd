#!/bin/bash
# A soup of 10^12 cells on four nodes, with eight ranks on each: sbatch examples/soup.sbatch
# Make the tasks times the CPUs of a task equal to the cores of a node.
#SBATCH --job-name=parlife
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=8
#SBATCH --cpus-per-task=4
#SBATCH --mem=64G
#SBATCH --time=00:30:00
# Five minutes before the limit the run is told to save itself and stop. If the job is then requeued
# or submitted again, it goes on from its checkpoint. The disk needs room for two, of 125 GB each.
#SBATCH --signal=TERM@300
#SBATCH --requeue
set -euo pipefail

# Load your site's MPI module here. `srun --mpi=list` shows the values that --mpi can take:
# Open MPI needs pmix, and the MPICH family pmi2.
size=${SIZE:-1000000x1000000}
srun --mpi="${MPI_TYPE:-pmix}" --cpus-per-task="$SLURM_CPUS_PER_TASK" --kill-on-bad-exit \
    parlife run --soup 0.5 --size "$size" -g 10000 --checkpoint "soup-$size.ckpt" \
    --threads "$SLURM_CPUS_PER_TASK" -o "soup-$SLURM_JOB_ID.png" --report "soup-$SLURM_JOB_ID.json"
