"""Lower the offload directives of one file."""

from __future__ import annotations

from refc.diagnostics import make_unsupported
from refc.lowering.context import Context
from refc.lowering.device import data
from refc.lowering.device.cuda_file import CudaFile
from refc.lowering.device.launches import lower_target
from refc.lowering.device.privates import check_allocators
from refc.lowering.output import Output
from refc.tree import Leaf


class Offloader:
    def __init__(self, output: Output):
        self._output = output
        self._file = CudaFile(output)

    def lower(self, leaf: Leaf, context: Context) -> str:
        """Lower a `target` leaf or a data directive, with all that it governs, to one statement."""
        check_allocators(leaf)
        match leaf.name:
            case "target":
                return lower_target(leaf, context, self._file)
            case "target data":
                return data.lower_data_region(leaf, context, self._file)
            case "target update":
                return data.lower_update(leaf, context)
        return data.lower_enter_or_exit(leaf, context, self._file)

    def finish(self) -> dict[str, str]:
        """Write the CUDA file, keyed by its name, if anything belongs in it."""
        for construct in self._output.unit.constructs:
            if construct.name == "declare mapper":
                failure = make_unsupported(
                    "declare mapper", "mappers can't be declared", construct.token
                )
                self._output.errors.add(failure)
        text = self._file.write()
        return {f"rex_lib_{self._output.stem}.cu": text} if text else {}
