"""Adversarial attacks on graphs: flip a few links, and measure what a model then predicts.

A node is given by its name (`str`) or by its index in `Network.names` (`int`). Networks, models and
traces are read-only. An invalid argument or file raises `InputError`. Each name below is imported
on first use, and has its own `help`.

Networks
    `Network`, `load`, `save`, `planted`
Models
    `train`, `train_gcn`, `GCN`, `from_torch`, `embed`
Attacks
    `attack`, `shortest_attack`, `attack_network`, `diff`, `Trace`, `Flip`
Evaluation and figures
    `compare`, `Scene`, `figure`, `slideshow`, `view`
Link privacy
    `hide_links`, `secret_ranks`, `privacy_cost`, `build_published_network`, `tabulate_changes`,
    `deletion_sweep`

Examples
--------
>>> import netattack as na
>>> network = na.load("karate")
>>> trace = na.attack(network, "5", method="fga", budget=2)
>>> len(trace.flips)
2
>>> attacked = trace.network_at(2)
>>> trace.model.predict_proba(attacked).shape
(34, 2)
"""

import os
import warnings

import lazy_loader

# numba caches beside the source files. If this package or the libraries are installed read-only,
# it needs another directory. Only that case imports `runtime.paths`, to keep the import fast.
if not all(os.access(os.path.dirname(file), os.W_OK) for file in (__file__, lazy_loader.__file__)):  # noqa: PTH120
    from .runtime.paths import configure_numba_cache

    configure_numba_cache()

# Importing PyG emits this warning, about PyG code that this package never runs.
warnings.filterwarnings("ignore", "`torch.jit.script` is not supported", FutureWarning)

# `__init__.pyi` lists the public names.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
