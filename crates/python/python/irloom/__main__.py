"""The `irloom` command."""

import os
import signal
import sys

from irloom import _native


def main() -> None:
    """Runs the command line of this process."""
    # Python's own handler would wait until the command is over.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    program = "irloom" if sys.argv[0].endswith(("__main__.py", "-c")) else sys.argv[0]
    # With `-m`, a worker would import any `irloom` that lay in the working folder.
    script = f"import sys; sys.path[:] = {sys.path!r}; from irloom.__main__ import main; main()"
    # The command has flushed its output, and taking the interpreter apart would only cost time.
    os._exit(_native.run_command([program, *sys.argv[1:]], sys.executable, script))


if __name__ == "__main__":
    main()
