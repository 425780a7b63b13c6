"""An adapter for a compiler that reprints directives, and has the faults that a file lists."""

import json
import os
import re
import signal
from pathlib import Path

from layers import Compiler, CompilerFailure, Declined, Rejected, Reprint, Tool, invoke


class Echo(Compiler):
    layers = ("parser",)
    default_command = "true"

    def list_own_files(self):
        return [Path(os.environ["ECHO_FAULTS"])]

    def declares_unsupported(self, feature):
        return feature == "odd"

    def reprint_directives(self, cases):
        return [self._reprint(case.text) for case in cases]

    def _reprint(self, text):
        variable = re.search(r"\((\w+)\)", text)[1]
        with Path(os.environ["ECHO_LOG"]).open("a") as log:
            print(variable, file=log)
        fault = json.loads(Path(os.environ["ECHO_FAULTS"]).read_text()).get(variable)
        if fault == "reject":
            return Rejected("no")
        if fault == "decline":
            return Declined("odd")
        if fault == "drop":
            return Reprint((text.rpartition(" ")[0],))
        if fault == "die":
            os.kill(os.getpid(), signal.SIGKILL)
        if fault:
            with self.workspace.scratch_folder() as folder:
                try:
                    invoke(Tool(("sh", "-c", fault)), [], folder, self.workspace.timeout)
                except CompilerFailure as failure:
                    return failure
        return Reprint((text,))
