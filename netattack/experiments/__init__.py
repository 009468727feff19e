"""Comparisons of many attacks on many targets, which run in parallel and can be resumed."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from os import PathLike
from typing import TYPE_CHECKING, Any

from ..core.errors import check_choice, check_type
from ..core.network import Network, Node
from ..models.victim_specs import COMMUNITY, EVASION, TASKS
from ..runtime.paths import to_path
from . import migrations
from .arguments import build_experiment
from .attack_variants import PAPER_ATTACKS
from .journal import Journal
from .result_store import ResultStore, open_result_store
from .runner import run_trials

if TYPE_CHECKING:
    import pandas as pd


def compare(
    network: Network,
    *,
    attacks: Iterable[Any] = PAPER_ATTACKS,
    victims: Iterable[Any] | None = None,
    targets: str | Iterable[Node] = "uniform",
    count: int | None = None,
    budget: int = 20,
    seed: int = 0,
    task: str = "classification",
    preset: str = "paper",
    defence: Any = None,
    setting: str | None = None,
    rule: str = "confirmed",
    out: str | PathLike[str] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> pd.DataFrame:
    """Measure the success of each attack against each victim, over many targets.

    The measures are those of the FGA paper [1]_. The attack success rate (ASR) is the fraction of
    the targets that the victim misclassifies within the budget. The average number of modified
    links (AML) is the mean number of flips until then, where a failure counts as the whole budget.
    A target counts only if the victim classifies it correctly on the clean network. Each victim
    also gets a "control" row with no flips, which shows the effect of retraining alone.

    The defaults train each victim thousands of times; start with a small `count` and `budget`.

    Parameters
    ----------
    network
        A network with classes.
    attacks
        One or more attacks; by default those of the paper. Each is a method of `attack` ("fga",
        "nettack", "dice", "random", "greedy", "query" or "walk"), a method and a mode such as
        "fga-direct", or a function of (network, target, budget, seed) that returns or yields pairs
        of nodes to flip.
    victims
        One or more victims. Each is a supervised model ("gcn", "sgc", "gat", "sage" or "appnp"), an
        embedding ("deepwalk", "node2vec", "line", "grarep", "graphgan" or "deepwalk-gensim"), a
        trained model, or a function. A function of (network, seed) returns a trained model or a
        row of numbers for each node; one of (network, dim, seed) returns such rows. The default is
        "gcn" and "deepwalk", without "gcn" for communities and without "deepwalk" under evasion.
    targets
        "uniform" draws 20 test nodes of each class. "hubs" selects the top 40 nodes by degree, and
        "bridges" by betweenness. A list gives the nodes, by name or by index. Unless it is a list,
        a trained victim that does not record its training nodes needs `network` to have its split.
    count
        The total number of targets, in place of the defaults above. It also truncates a list.
    budget
        The maximum number of flips for each target, from 1 to 10,000.
    seed
        Determines the random split, the uniform targets, the attacks and the retrainings.
    task
        "classification", or "community" to cluster an embedding of 20 dimensions by K-means.
    preset
        "paper" for the paper's settings of the embeddings, or "fast" for fewer and shorter walks.
    defence
        Applied to the network before each victim sees it: "jaccard", "svd", "low-rank-pruning", or
        a function that takes a network and returns one with the same nodes. The default is none.
    setting
        "poisoning" retrains the victim after each flip, and "evasion" keeps its weights fixed. The
        default is "poisoning", unless a victim is a trained model.
    rule
        When a retrained victim is fooled. Under "confirmed", the first and the majority of five
        retrainings must misclassify the target. "single" is the paper's one retraining.
    out
        A directory in which results are saved as they finish, with the tables as CSV at the end.
        The same call resumes it. By default nothing is saved.
    jobs
        The number of worker processes; by default one for each available core. 1 runs in this
        process. With `scheduler`, it is the number of tasks to run at once.
    scheduler
        The address of a Dask scheduler, whose workers then replace the local processes.
    progress
        Called with the number of finished trials and their total. A trial is one attack, or the
        control, on one target against one victim.

    Returns
    -------
    pandas.DataFrame
        A row for each attack and victim, and a control row for each victim, with these columns:

        - `attack`, `victim`: their names.
        - `targets`: the number of targets that count.
        - `asr`, `asr_low`, `asr_high`: the ASR and its 95% Wilson interval.
        - `aml`, `aml_low`, `aml_high`: the AML and its 95% Student interval.
        - `unstable`, `misclassified`: the number of targets excluded because some, or all, of the
          retrainings misclassify them on the clean network.
        - `clean_accuracy`, `balanced_accuracy`: the victim's accuracy on the clean network, and
          the mean of its classes' recalls.
        - `note`: why there is no ASR, if the victim is no better than guessing the largest class
          or the defence drops every link.
        - `setting`, `split`: the setting, and the origin of the split.
        - `dropped_links`: the number of links of the clean network that a defence drops.
        - `transferred`: whether the flips were chosen on a surrogate that is not the victim.
        - `asr_1`, `asr_2`, ...: the ASR for each budget up to `budget`.
        - `recall[NAME]`, `targets[NAME]`, `asr[NAME]`: for each class of target, the victim's
          recall on the clean network, the number of targets that count, and their ASR.

        A finished `out` of an earlier format gives only the columns that it had then.

    Raises
    ------
    InputError
        If an argument is invalid, if `network` has no classes, if a victim does not support `task`
        or `setting`, if one of your functions returns an invalid result, if `out` holds other files
        or a comparison with other settings, if `scheduler` does not answer, or if one task
        repeatedly kills its worker.

    Warns
    -----
    UserWarning
        If a method or one of your functions has changed since `out` was written.

    References
    ----------
    .. [1] Chen et al. 2018, Fast Gradient Attack on Network Embedding, arXiv:1809.02797.

    Examples
    --------
    >>> import netattack as na
    >>> table = na.compare(
    ...     na.load("karate"),
    ...     attacks=["fga-direct"],
    ...     victims=["gcn"],
    ...     targets=["12", "13"],
    ...     budget=4,
    ...     setting="evasion",
    ...     jobs=1,
    ... )
    >>> table[["attack", "victim", "targets", "asr"]]
           attack victim  targets  asr
    0  fga-direct    gcn        2  1.0
    1     control    gcn        2  0.0
    """
    from . import tables
    from .workers import open_executor

    check_choice("task", task, TASKS)
    if victims is None:
        victims = _list_default_victims(task, setting)
    experiment = build_experiment(
        network, attacks, victims, targets, count, seed,
        budget=budget, task=task, preset=preset, defence=defence, rule=rule, setting=setting,
    )  # fmt: skip
    check_type("progress", progress, Callable | None, "a function of (done, total)")
    directory = None if out is None else to_path(out)
    outcomes = []
    with open_executor(jobs, scheduler) as (executor, worker_count):
        if directory is None:
            store = ResultStore(experiment, Journal(experiment))
        else:
            store = open_result_store(directory, experiment)
        trial_count = len(experiment.trials)
        for outcome in run_trials(store.experiment, store.journal, executor, worker_count):
            if outcome is not None:
                outcomes.append(outcome)
                if progress:
                    progress(len(outcomes), trial_count)
    results = tables.build_tables(store.experiment, outcomes)
    results = migrations.downgrade_tables(results, store.format)
    store.write_tables(results)
    return tables.join_tables(results)


def _list_default_victims(task: str, setting: str | None) -> list[str]:
    """Return the GCN and DeepWalk, each if it supports `task` and `setting`."""
    victims = []
    if task != COMMUNITY:
        victims.append("gcn")
    if str(setting) != EVASION:
        victims.append("deepwalk")
    return victims
