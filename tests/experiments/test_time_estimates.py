"""The running times are measured on the attacks of the comparison."""

import netattack as na
from netattack.experiments.arguments import build_experiment
from netattack.experiments.time_estimates import measure_running_times


def test_each_attack_is_timed_with_the_seed_and_the_budgets_of_the_experiment():
    seeds = set()

    def link_to_last_nodes(network, target, budget, seed):
        seeds.add(seed)
        return [(target, network.n_nodes - 1 - index) for index in range(budget)]

    experiment = build_experiment(
        na.load("karate"), [link_to_last_nodes], ["gcn"], ["5"], budget=8, seed=7
    )
    assert measure_running_times(experiment)["flips"].tolist() == [1, 2, 4, 6, 8]

    timed_seeds = seeds.copy()
    seeds.clear()
    na.attack(experiment.network, "5", method=link_to_last_nodes, budget=1, seed=7)
    assert timed_seeds == seeds
