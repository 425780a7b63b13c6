"""Start the `layers` command by forking a process that has imported it already.

Importing is half of a short run, and the tests make hundreds. For each line of JSON on stdin, this
runs the command in a process of its own, and prints its exit status.
"""

import gc
import importlib
import json
import os
import pkgutil
import re
import sys
import tempfile

from layers.cli import main
from layers.registry import LAYER_PACKAGES

RARELY_USED = re.compile(r"__main__|pytest|fuzz|fortran_|watch")  # Their imports are costly.


def import_all(package):
    for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
        if not RARELY_USED.search(module.name):
            imported = importlib.import_module(module.name)
            if module.ispkg:
                import_all(imported)


def become_command(arguments, cwd, env, outputs):
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    tempfile.tempdir = None
    sys.path[:1] = filter(None, env.get("PYTHONPATH", "").split(os.pathsep))
    for descriptor, file in enumerate([os.devnull, *outputs]):
        os.dup2(opened := os.open(file, os.O_RDWR), descriptor)
        os.close(opened)
    sys.argv[1:] = arguments
    main(prog_name="layers")


if __name__ == "__main__":
    for name in ("layers", "refc", *LAYER_PACKAGES.values()):
        import_all(importlib.import_module(name))
    gc.freeze()
    for line in sys.stdin:
        if not (pid := os.fork()):
            become_command(**json.loads(line))
        print(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), flush=True)
