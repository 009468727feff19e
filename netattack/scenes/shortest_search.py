"""The search for a shortest attack as a chain of shared jobs, and a message on its result."""

from ..attacks.targeted.shortest import Search, ShortestAttack
from ..core.formatting import pluralize
from ..core.network import Network
from ..models.gcn import GCN
from ..runtime.jobs import Job, cached

# About ten seconds. A limit on work, unlike a timeout, gives the page and `grade` the same result.
MAX_SLICE_COUNT = 50


def build_search_jobs(network: Network, target: int, model: GCN) -> list[Job[Search]]:
    """Return a job for each slice of the search. Each continues from the previous one."""
    return [
        Job(_run_search_slice, network, target, model, slice_index)
        for slice_index in range(MAX_SLICE_COUNT)
    ]


@cached
def _run_search_slice(network: Network, target: int, model: GCN, slice_index: int) -> Search:
    if slice_index == 0:
        return Search.start(network, target, model).advance()
    return _run_search_slice(network, target, model, slice_index - 1).advance()


def run_search_jobs(jobs: list[Job[Search]]) -> ShortestAttack:
    """Run `jobs` in order until the search is done or they end, and return its result."""
    for job in jobs:
        search = job.get()
        if search.is_done:
            break
    return search.result


def describe_shortest_attack(shortest: ShortestAttack, network: Network, target: int) -> str:
    """Return what the search has found and proved about `target`.

    >>> import netattack as na
    >>> karate = na.load("karate")
    >>> describe_shortest_attack(na.shortest_attack(karate, "6"), karate, 5)
    "No 3 flips of 6's links can fool this GCN, nor can fewer; these 4 do."
    """
    name = network.names[target]
    insufficient_count = shortest.lower_bound - 1
    links_clause = f"of {name}'s links"
    if shortest.lower_bound == 0:
        return f"This GCN is already wrong about {name}, with no flips."
    if shortest.lower_bound == network.n_nodes:
        return f"No flips {links_clause} can fool this GCN, however many."
    if shortest.proved and not insufficient_count:
        return f"One flip {links_clause} is enough to fool this GCN."
    if insufficient_count == 0:
        bound = "It takes a flip at least"
    elif insufficient_count == 1:
        bound = f"No single flip {links_clause} can fool this GCN"
    else:
        bound = f"No {insufficient_count} flips {links_clause} can fool this GCN, nor can fewer"
    if shortest.trace is None:
        return f"{bound}. No attack has been found, and the search is unfinished."
    flip_count = len(shortest.trace.flips)
    if shortest.proved:
        return f"{bound}; these {flip_count} do."
    return (
        f"{bound}; these {flip_count} do. The search is unfinished, so as few as "
        f"{pluralize(shortest.lower_bound, 'flip')} may be enough."
    )
