#!/usr/bin/env bash
# All that needs a GPU or many cores. docs/gpu.md lists the steps.
#
#   tests/hardware.sh build FOLDER      needs Rust, and no GPU
#   FOLDER/hardware.sh run [STEP...]    needs a GPU and mpirun, and no Rust
set -euo pipefail

# Prints the program that a cargo command builds for a target.
program() {
    local target=$1
    shift
    cargo "$@" --locked --message-format json |
        sed -n "/\"name\":\"$target\"/s/.*\"executable\":\"\([^\"]*\)\".*/\1/p"
}

build() {
    mkdir -p "$1"
    cp "$0" "$1/hardware.sh"
    cp "$(program parlife build --release)" "$1/parlife"
    cp "$(program compare bench --bench compare --no-run)" "$1/compare"
    cp "$(program parlife_cuda test --workspace --no-run)" "$1/suite"
    cp "$(program conformance test --workspace --no-run)" "$1/conformance"
}

# Fails unless a job has the same report on the GPU, under the launcher that is given, as on the CPU.
same_as_cpu() {
    local launcher job expected found
    read -ra launcher <<<"$1"
    shift
    job=(run --soup 0.37 "$@" --to summary --report -)
    local results='"(hash|population|births|deaths)"'
    expected=$(./parlife "${job[@]}" | grep -E "$results" | head -4) || return
    found=$("${launcher[@]}" ./parlife "${job[@]}" --device gpu | grep -E "$results" | head -4) || return
    diff <(echo "$expected") <(echo "$found")
}

# Fails unless a command ends with status 2 and a message that matches.
is_refused() {
    local expected=$1 message status=0
    shift
    message=$("$@" 2>&1) || status=$?
    echo "$message"
    [[ $status == 2 && $message == *"$expected"* ]]
}

step_suite() {
    ./suite --ignored hardware
}

step_large() {
    same_as_cpu env --size 190001x190003 -g 30
}

step_ranks() {
    same_as_cpu "mpirun -n 2" --size 6007x5003 -g 500 &&
        same_as_cpu "mpirun -n 4" --size 6007x5003 -g 500 --edges dead
}

step_errors() {
    is_refused GPU env CUDA_VISIBLE_DEVICES= ./parlife run --soup 0.5 --size 8 -g 1 --device gpu &&
        is_refused "GPU memory" ./parlife run --soup 0.5 --size 4000000 -g 1 --device gpu
}

step_conformance() {
    ./conformance
}

step_benchmark() {
    ./compare --parlife ./parlife gpu cores
}

run() {
    cd "$(dirname "$0")"
    (($#)) || set -- suite large ranks errors conformance benchmark
    local failed=()
    for step; do
        echo "== $step"
        "step_$step" || failed+=("$step")
    done
    if ((${#failed[@]})); then
        echo "Failed: ${failed[*]}" >&2
        exit 1
    fi
}

case ${1-} in
build) build "${2?name a folder}" ;;
run) run "${@:2}" ;;
*)
    echo "usage: $0 build FOLDER | run [STEP...]" >&2
    exit 2
    ;;
esac
