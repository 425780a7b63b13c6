"""import-linter orders the packages. This holds for the files within them too."""

from graphlib import TopologicalSorter

import grimp

from layers.registry import LAYER_PACKAGES


def test_no_files_import_each_other_in_a_circle():
    graph = grimp.build_graph("layers", "refc", *LAYER_PACKAGES.values(), cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(graph.modules)
