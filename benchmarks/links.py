"""Link privacy's waits in CPU time, so that a busy machine changes them little.

python -m benchmarks.links [FILE ...]
"""

import resource
import time
from collections.abc import Callable
from functools import partial

import netattack as na
from benchmarks import inputs
from benchmarks.timing import format_seconds
from netattack.link_prediction.deletion_experiment import DeletionExperiment
from netattack.link_prediction.sweep_jobs import Sweep


def measure_cpu_seconds(workload: Callable[[], object], repeats: int = 1) -> float:
    times = []
    for _ in range(repeats):
        start = time.process_time()
        workload()
        times.append(time.process_time() - start)
    return min(times)


def prepare_link_hiding(network: na.Network, budget: int) -> Callable[[], na.Trace]:
    secret = network.links[DeletionExperiment(network).split_links(0)[0]]
    return partial(na.hide_links, network, secret, budget=budget)


if __name__ == "__main__":
    neural = na.load("neural")
    print(
        "100 deletions, neural:",
        format_seconds(measure_cpu_seconds(prepare_link_hiding(neural, 100), 2)),
    )
    print(
        "3,989 deletions, PubMed:",
        format_seconds(measure_cpu_seconds(prepare_link_hiding(na.load("pubmed"), 3989))),
        end=", ",
    )
    print(f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.2f} GB")
    na.deletion_sweep(neural, repeats=1)
    for name in list(inputs.SOURCES)[2:]:
        jobs = (
            Sweep(DeletionExperiment(inputs.load_source(inputs.SOURCES[name])))
            .build_preview_jobs(0.3)
            .values()
        )
        job_seconds = [measure_cpu_seconds(job.get) for job in jobs]
        first_chart, all_alphas = map(format_seconds, (sum(job_seconds[:2]), sum(job_seconds)))
        print(f"First chart, {name}: {first_chart}; all α, {all_alphas}")
