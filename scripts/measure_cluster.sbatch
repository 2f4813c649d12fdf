#!/usr/bin/env bash
#SBATCH --job-name=residency
#SBATCH --exclusive
#SBATCH --time=10
#
# Measures every GPU of the job's nodes, and then compares them to find any that differ.
#
#   sbatch --nodes=16 --gpus-per-node=8 measure_cluster.sbatch [FOLDER [OPTIONS OF measure]]
#
# FOLDER must be shared by the nodes. RESIDENCY names the program, if it is not on the PATH.
# RESIDENCY_DEVICES lists devices to measure in place of every GPU. The job fails if a node fails or
# differs. Node names go into the files' names, and not into the files.
set -euo pipefail

folder=${1:-residency-$SLURM_JOB_ID}
shift || true
export RESIDENCY=${RESIDENCY:-residency}
if [[ -d $folder && -n $(ls -A "$folder") ]]; then
  echo "$folder is not empty, and its files would be taken for this run's. Name another folder." >&2
  exit 2
fi
mkdir -p "$folder"

# shellcheck disable=SC2317 # srun calls it.
measure_node() {
  local folder=$1 devices number=0 status=0 tag
  shift
  read -ra devices <<<"${RESIDENCY_DEVICES:-all}"
  for device in "${devices[@]}"; do
    tag=-$((number++))
    [[ $device == all ]] && tag= # residency adds each GPU's own name.
    "$RESIDENCY" measure --device "$device" -o "$folder/$SLURMD_NODENAME$tag.json" "$@" >/dev/null || status=$?
  done
  ((status == 0)) || echo "$SLURMD_NODENAME failed with status $status" >&2
  return "$status"
}

status=0
srun --nodes="$SLURM_JOB_NUM_NODES" --ntasks="$SLURM_JOB_NUM_NODES" --ntasks-per-node=1 --kill-on-bad-exit=0 \
  bash -c "$(declare -f measure_node); measure_node \"\$@\"" bash "$folder" "$@" || status=$?
"$RESIDENCY" compare --strict "$folder" || status=$?
exit "$status"
