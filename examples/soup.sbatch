#!/bin/bash
# A soup of 10^12 cells on four nodes, with eight ranks on each: sbatch examples/soup.sbatch
# Make the tasks times the CPUs of a task equal to the cores of a node.
#
# For a run that may outlast its time, name a checkpoint. This soup's takes 125 GB, and twice that
# during a save. The job then saves itself five minutes before its limit, and goes on from there
# when it is requeued or submitted again:
#   CHECKPOINT=soup.ckpt sbatch --signal=TERM@300 examples/soup.sbatch
#SBATCH --job-name=parlife
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=8
#SBATCH --cpus-per-task=4
#SBATCH --mem=64G
#SBATCH --time=00:30:00
set -euo pipefail

# Load your site's MPI module here. `srun --mpi=list` shows the values that --mpi can take:
# Open MPI needs pmix, and the MPICH family pmi2.
srun --mpi="${MPI_TYPE:-pmix}" --cpus-per-task="$SLURM_CPUS_PER_TASK" --kill-on-bad-exit \
    parlife run --soup 0.5 --size "${SIZE:-1000000x1000000}" -g 10000 \
    ${CHECKPOINT:+--checkpoint "$CHECKPOINT"} \
    --threads "$SLURM_CPUS_PER_TASK" -o "soup-$SLURM_JOB_ID.png" --report "soup-$SLURM_JOB_ID.json"
