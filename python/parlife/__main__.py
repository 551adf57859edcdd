"""The `parlife` command."""

import signal
import sys

from parlife._native import run_command


def main() -> int:
    # The command expects signals as the shell left them, and Python has changed these two.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    if sys.platform != "win32":
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    return run_command(["parlife", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
