"""The `irloom` command."""

import signal
import sys

from irloom import _native


def main() -> None:
    """Runs the command line of this process."""
    # Python's own handler would wait until the command is over.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    program = "irloom" if sys.argv[0].endswith("__main__.py") else sys.argv[0]
    sys.exit(_native.run_command([program, *sys.argv[1:]], sys.executable))


if __name__ == "__main__":
    main()
