from graphlib import TopologicalSorter

import grimp


def test_no_modules_import_each_other():
    """Imports inside functions and under TYPE_CHECKING count too."""
    graph = grimp.build_graph("netattack", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    order = list(TopologicalSorter(imports).static_order())  # raises CycleError, naming the modules
    assert order.index("netattack.core.network") < order.index("netattack.traces.trace")
