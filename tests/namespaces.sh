#!/usr/bin/env bash
# Runs parlife over TCP on three "hosts", under Open MPI and under MPICH. Checks that the output is
# that of one process, and that killing one rank ends the job and leaves no file.
#
#   tests/namespaces.sh path/to/parlife
#
# Each host is a network namespace on a bridge. The script runs in network, mount and process
# namespaces of its own, so it can reach no real interface and everything vanishes with it.
# It needs root, iproute2 and Debian's openmpi-bin and mpich.
set -euo pipefail

readonly HOSTS=(node1 node2 node3)
readonly SUBNET=192.0.2

# The launchers call this in place of ssh: [OPTION]... HOST COMMAND...
remote_shell() {
    while [[ $1 == -* ]]; do shift; done
    exec ip netns exec "$1" unshare --uts sh -c "hostname $1 && ${*:2}"
}

make_network() {
    mount -t tmpfs tmpfs /run
    ip link set lo up
    ip link add eth0 type bridge
    ip address add "$SUBNET.100/24" dev eth0
    ip link set eth0 up
    hostname head
    printf '127.0.0.1 localhost\n%s head\n' "$SUBNET.100" >/run/hosts
    for host in "${HOSTS[@]}"; do
        ip netns add "$host"
        ip link add "$host" type veth peer eth0 netns "$host"
        ip link set "$host" master eth0 up
        ip -n "$host" address add "$SUBNET.${host#node}/24" dev eth0
        ip -n "$host" link set eth0 up
        ip -n "$host" link set lo up
        echo "$SUBNET.${host#node} $host" >>/run/hosts
    done
    mount --bind /run/hosts /etc/hosts
}

# launch MPI ARGUMENT... runs parlife with one rank on each host.
launch() {
    local hosts launcher
    hosts=$(IFS=, && echo "${HOSTS[*]}")
    case $1 in
    openmpi)
        launcher=(mpirun.openmpi --allow-run-as-root --host "$hosts" --bind-to none --mca plm_rsh_agent "$self"
            --mca plm_rsh_no_tree_spawn 1 --mca pml ob1 --mca btl 'tcp,self')
        ;;
    mpich)
        launcher=(mpirun.mpich -hosts "$hosts" -launcher ssh -launcher-exec "$self" -genv UCX_TLS 'tcp,self')
        ;;
    esac
    STAGE=remote timeout 60 "${launcher[@]}" -n "${#HOSTS[@]}" "$parlife" "${@:2}" --threads 1 </dev/null
}

bytes_sent_by() {
    ip netns exec "$1" cat /sys/class/net/eth0/statistics/tx_bytes
}

fail() {
    echo "namespaces: $*" >&2
    exit 1
}

check_output() {
    local before
    before=$(bytes_sent_by node3)
    launch "$1" run input.txt -o "$1.txt"
    cmp expected.txt "$1.txt"
    (($(bytes_sent_by node3) - before > 200000)) || fail "$1: the cells did not cross the network"
}

check_kill() {
    local before job status=0
    mkdir "$1"
    before=$(bytes_sent_by node2)
    launch "$1" run --soup 0.5 --size 3000x3000 --rule B2/S -g 1e12 -o "$1/never.rle" &>"$1.log" &
    job=$!
    # Only halos add up to this much, so the run is under way.
    until (($(bytes_sent_by node2) - before > 2000000)); do
        kill -0 "$job" || fail "$1: the job ended early: $(cat "$1.log")"
        sleep 0.1
    done
    kill -KILL "$(pgrep --ns "$(ip netns pids node2 | head -n 1)" --nslist net --exact parlife)"
    wait "$job" || status=$?
    ((status != 0 && status != 124)) || fail "$1: status $status after a rank was killed"
    timeout 10 sh -c 'while pgrep --exact --runstates R,S,D parlife >/dev/null; do sleep 0.1; done' ||
        fail "$1: ranks outlived the job"
    [[ -z $(ls -A "$1") ]] || fail "$1: the job left a file"
}

self=$(realpath "$0")
case ${STAGE-outside} in
outside)
    parlife=$(realpath "${1:?usage: $0 path/to/parlife}")
    STAGE=inside exec unshare --net --mount --uts --pid --mount-proc --kill-child "$self" "$parlife"
    ;;
remote)
    remote_shell "$@"
    ;;
esac

parlife=$1
make_network
mkdir /run/job && cd /run/job
export TMPDIR=/run/job
"$parlife" convert --soup 0.3 --size 1501x1203 -g 301 --to coords -o input.txt
"$parlife" run input.txt -o expected.txt
for mpi in openmpi mpich; do
    check_output "$mpi"
    check_kill "$mpi"
    echo "namespaces: $mpi gives the same bytes over TCP, and stops when a rank is killed"
done
