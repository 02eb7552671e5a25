#!/usr/bin/env bash
# Ranks and jobs under MPICH's mpiexec, and under launchers inside launchers. The second argument is
# a program that is instrumented and uses no MPI.
# shellcheck source=tests/cluster/common.sh
source "$(dirname "$0")/common.sh"
program=("$2" three_zones)
command -v mpiexec.mpich >/dev/null || exit 77
hydra=(mpiexec.mpich -launcher fork -localhost 127.0.0.1 -hosts 127.0.0.1)
record=("$lapse" record -q -o run.lapse)

# expect_ranks WHAT RANKS
expect_ranks() {
    expect "$1" "$2" "$(ask run.lapse 'SELECT rank FROM processes ORDER BY 1' | tr -d '|' | xargs)"
}

"${hydra[@]}" -n 3 "${record[@]}" -- "${program[@]}"
expect_ranks "mpiexec" "0 1 2"
status=0
"${hydra[@]}" -n 3 "${record[@]}" -- "${program[@]}" 2>refusal || status=$?
expect "the same again is another job" "2 yes" "$status $(grep -q 'another job' refusal && echo yes)"
"${hydra[@]}" -n 3 "${record[@]}" -f --ranks 1 -- "${program[@]}"
expect_ranks "-f leaves no rank of the old job" "1"
"${hydra[@]}" -n 3 env LAPSE_OUTPUT=run.lapse LAPSE_OVERWRITE=1 "${program[@]}"
expect_ranks "nor does LAPSE_OVERWRITE" "0 1 2"
# shellcheck disable=SC2016
"${hydra[@]}" -n 3 sh -c 'test "$PMI_RANK" = 0 || exec "$@"' - "${record[@]}" -f -- "${program[@]}"
expect_ranks "nor a job of which one rank never records" "1 2"

PMIX_RANK=0 PMIX_NAMESPACE=outer "${hydra[@]}" -n 2 "${record[@]}" -f -- "${program[@]}"
expect_ranks "mpiexec under an inherited PMIX_RANK" "0 1"
OMPI_COMM_WORLD_RANK=5 OMPI_COMM_WORLD_SIZE=8 "${hydra[@]}" -n 3 "${record[@]}" -f -- "${program[@]}"
expect_ranks "mpiexec in a rank of a large job" "0 1 2"
launch 1 "${hydra[@]}" -n 2 "${record[@]}" -f -- "${program[@]}"
expect_ranks "mpiexec inside mpirun" "0 1"
"${hydra[@]}" -n 1 mpirun -n 3 "${record[@]}" -f -- "${program[@]}" </dev/null
expect_ranks "mpirun inside mpiexec" "0 1 2"

# Slurm is only its variables here. The shell of `srun --pty` is step 0, of one task or several.
export SLURM_JOB_ID=7 SLURM_PTY_PORT=40000 SLURM_STEP_ID=0 SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=1
export PMIX_RANK=0 PMIX_NAMESPACE=slurm.pmix.7.0
rm -r run.lapse
"${record[@]}" -- "${program[@]}"
expect "an interactive shell is no rank" "regular file" "$(stat -c %F run.lapse)"
rm run.lapse
SLURM_STEP_NUM_TASKS=4 SHELL=/bin/bash script -qec \
    "export SLURM_TASK_PID=\$\$; $(printf '%q ' "${record[@]}" -- "${program[@]}"); true" /dev/null
expect "nor is one with several tasks" "regular file" "$(stat -c %F run.lapse)"
for rank in 0 1 2; do
    SLURM_STEP_ID=1 SLURM_STEP_NUM_TASKS=3 SLURM_PROCID=$rank PMI_RANK=0 PMI_SIZE=1 \
        sh -c 'export SLURM_TASK_PID=$$; exec "$@"' - "${record[@]}" -f -- "${program[@]}"
done
expect_ranks "srun from that shell" "0 1 2"
"${hydra[@]}" -n 2 "${record[@]}" -f -- "${program[@]}"
expect_ranks "mpiexec from that shell" "0 1"
