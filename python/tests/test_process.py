"""Signals, threads, forks and the command: how the package behaves in its process."""

import os
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from numpy.testing import assert_array_equal
from oracle import soup

import parlife

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses /proc, fork and signals")

COMMAND = [sys.executable, "-m", "parlife"]
# Under this rule a soup never calms down.
CHAOS = {"rule": "B2/S"}
FOR_EVER = 10**15
LONG_RUNS = {
    "advance": lambda life, **keywords: life.advance(FOR_EVER, **keywords),
    "series": lambda life, **keywords: life.series(FOR_EVER, 10**12, **keywords),
    "settle": lambda life, **keywords: life.settle(FOR_EVER, **keywords),
    "step": lambda life, **keywords: parlife.step(life, FOR_EVER, **CHAOS, **keywords),
    "batch": lambda life, **keywords: parlife.step([life] * 3, FOR_EVER, **CHAOS, **keywords),
    "identify": lambda life, **keywords: life.identify(FOR_EVER, **keywords),
    "census": lambda life, **keywords: life.census(FOR_EVER, **keywords),
    "haul": lambda _, **keywords: parlife.haul("root", range(FOR_EVER), **keywords),
    "ensemble": lambda _, **keywords: parlife.ensemble(99, 0.5, 0, FOR_EVER, **CHAOS, **keywords),
}


@pytest.mark.parametrize("run", LONG_RUNS.values(), ids=LONG_RUNS)
def test_ctrl_c_stops_a_long_call_and_leaves_the_cells_usable(run):
    # A job in the background begins with the signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    cells = soup((200, 200))
    life = parlife.Simulation(cells, **CHAOS)
    # The other thread can send the signal only if the call has released the GIL.
    has_begun = threading.Event()

    def interrupt():
        has_begun.wait()
        signal.raise_signal(signal.SIGINT)

    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        run(life, progress=lambda done, total: has_begun.set())
    life.advance(5)
    assert_array_equal(life, parlife.step(cells, life.generation, **CHAOS))


def test_progress_rises_and_can_stop_the_run():
    life = parlife.Simulation(soup((200, 200)), **CHAOS)
    calls = []

    def follow(done, total):
        calls.append((done, total))
        if len(calls) == 2:
            raise TimeoutError

    with pytest.raises(TimeoutError):
        life.advance(FOR_EVER, progress=follow)
    assert (0, FOR_EVER) < calls[0] < calls[1] == (life.generation, FOR_EVER)


def test_progress_is_printed_on_request(capsys):
    life = parlife.Simulation(soup((9, 9)))
    life.advance(20)
    life.advance(50, progress=True)
    assert capsys.readouterr() == ("", "\r100%  50 of 50 generations\n")


def test_a_simulation_that_is_advancing_refuses_other_calls():
    life = parlife.Simulation(soup((200, 200)), **CHAOS)
    with pytest.raises(RuntimeError, match="borrowed"):
        life.advance(FOR_EVER, progress=lambda done, total: life.population)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_the_child_of_a_fork_has_threads_of_its_own():
    life = parlife.Simulation.soup(0.5, (2000, 2000), threads=2)
    life.advance(24)
    twin = life.copy()
    twin.advance(24)
    child = os.fork()
    if child == 0:
        is_right = False
        try:
            signal.alarm(60)
            life.advance(24)
            runs = parlife.ensemble(16, 0.5, range(9), 10**4, threads=2)
            is_right = life.difference(twin) == 0 and runs["settled"].all()
        finally:
            os._exit(0 if is_right else 1)
    assert os.waitpid(child, 0)[1] == 0


def output(*command, **keywords):
    return subprocess.run(
        command, stdout=subprocess.PIPE, text=True, check=True, timeout=60, **keywords
    ).stdout


def under_mpirun(*command):
    if not shutil.which("mpirun"):
        pytest.skip("needs mpirun")
    environment = os.environ | {
        "OMPI_ALLOW_RUN_AS_ROOT": "1",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
        "OMPI_MCA_rmaps_base_oversubscribe": "1",
    }
    return output("mpirun", "-n", "2", *command, env=environment, stdin=subprocess.DEVNULL)


def test_importing_loads_neither_numpy_nor_mpi_even_in_a_rank():
    script = """if True:
        import sys, parlife
        parlife.Simulation.soup(0.5, (64, 64)).advance(10)
        assert "numpy" not in sys.modules and "libmpi" not in open("/proc/self/maps").read()
        print("alone")
    """
    assert under_mpirun(sys.executable, "-c", script).count("alone") == 2


@pytest.mark.parametrize("job", ["examples/glider-coords.txt", "examples/glider-matrix.txt"])
def test_the_command_runs_a_job_alone_and_on_ranks(job):
    life = parlife.load(job)
    life.advance(40 if "coords" in job else 12)
    alone = output(*COMMAND, "run", input=Path(job).read_text())
    assert alone == life.dumps("listing" if "coords" in job else "rows")
    assert under_mpirun(*COMMAND, "run", job) == alone


def test_the_command_has_its_exit_status():
    assert subprocess.run([*COMMAND, "run", "no such.rle"], capture_output=True).returncode == 2
    assert output(*COMMAND, "--version") == f"parlife {parlife.__version__}\n"


def test_ctrl_c_ends_the_command():
    run = "run --soup 0.5 --size 200 --rule B2/S -g 1e15 --series - --every 1000 --to none"
    with subprocess.Popen(
        [*COMMAND, *run.split()],
        stdout=subprocess.PIPE,
        # A job in the background begins with the signal ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as command:
        try:
            command.stdout.readline()
            command.send_signal(signal.SIGINT)
            assert command.wait(60) == -signal.SIGINT
        finally:
            command.kill()
