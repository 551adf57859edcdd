#!/usr/bin/env bash
# Lets a run's checkpoints outgrow a real file system, and checks that the last one is left whole.
#
#   tests/full-disk.sh path/to/parlife
#
# The file system is a small tmpfs in a mount namespace of the script's own, which vanishes with it.
set -euo pipefail

if [[ ${2-} != inside ]]; then
    exec unshare --map-root-user --mount "$0" "$(realpath "$1")" inside
fi
readonly parlife=$1
disk=$(mktemp --directory)
mount -t tmpfs -o size=128k tmpfs "$disk"
trap 'umount "$disk" && rmdir "$disk"' EXIT

# Under this rule three cells grow into a spreading storm.
storm() { printf 'OO\nO.\n' | "$parlife" run --rule B2/S --to summary "$@"; }

status=0
message=$(storm -g 3000 --checkpoint "$disk/saved" --checkpoint-every 0 2>&1) || status=$?
echo "$message"
[[ $status == 2 && $message == *"No space left on device"* ]]
[[ $(ls -A "$disk") == saved ]]
[[ $("$parlife" run "$disk/saved") == "$(storm -g 3000)" ]]
echo "the last checkpoint is whole"
