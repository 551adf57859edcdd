#!/usr/bin/env bash
# Checks that results reach files which can be written but not renamed over, and that only
# checkpoints wait for the disk.
#
#   tests/unreplaceable.sh path/to/parlife
#
# It needs root and strace. Its mounts are in a namespace of its own, and vanish with it.
set -euo pipefail

if [[ ${2-} != inside ]]; then
    exec unshare --mount "$0" "$(realpath "$1")" inside
fi
folder=$(mktemp --directory)
mount -t tmpfs -o mode=1777 tmpfs "$folder"
trap 'cd / && umount --recursive "$folder" && rmdir "$folder"' EXIT
cd "$folder"
# Another user may not be able to reach the original.
cp "$1" parlife
readonly job=(./parlife run --soup 0.5 --size 1000 -g 10 --to rle)
"${job[@]}" -o expected

check_files() {
    cmp expected out
    ./parlife run saved | cmp expected
    [[ -z $(find . -name '.parlife-*') ]]
}

touch out saved && chmod 666 out saved
setpriv --reuid 65534 --regid 65534 --clear-groups "${job[@]}" -o out --checkpoint saved
check_files
echo "another user's files in a sticky folder are written"

truncate --size 0 out saved && mount --bind out out && mount --bind saved saved
"${job[@]}" -o out --checkpoint saved
check_files
echo "bind-mounted files are written"

mkdir small && mount -t tmpfs -o size=8k tmpfs small
touch small/file tight && mount --bind small/file tight
status=0
message=$("${job[@]}" -o tight 2>&1) || status=$?
[[ $status == 2 ]]
cmp expected "${message##*kept as }"
echo "a result that cannot be copied is kept"

syncs() { strace --follow-forks --trace fsync,fdatasync "${job[@]}" -o result "$@" 2>&1 | grep -c 'sync(' || true; }
[[ $(syncs --report report --series series) == 0 ]]
[[ $(syncs --checkpoint synced) == 2 ]]
echo "only a checkpoint and its folder are synced"
