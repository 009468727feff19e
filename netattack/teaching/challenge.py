"""A challenge: an exercise, encoded in a URL, to fool one fixed victim about one node."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Self
from urllib.parse import parse_qsl, urlencode

import numpy as np

from ..attacks.state import AttackState
from ..attacks.targeted.shortest import Search, get_proof_constraints
from ..core.constraints import DIRECT, MODES, Constraints
from ..core.errors import InputError, check_choice, check_seed
from ..core.network import Flip, Network
from ..core.success_criterion import SuccessCriterion
from ..datasets.catalogue import CATALOGUE, load_builtin
from ..models.adapters import resolve_target_class
from ..models.base import Model
from ..models.defences import DEFENCES, defend_network
from ..models.surrogate import get_surrogate
from ..models.victim_specs import SUPERVISED_NAMES
from ..models.victims import Victim, resolve_victim
from ..runtime.jobs import Job, cached
from ..scenes import shortest_search
from ..scenes.manual_attack import MAX_MANUAL_FLIPS, count_fga_flips

# The labelled networks that need no download, so that every student and every grader has them.
CHALLENGE_NETWORKS = [
    name for name, dataset in CATALOGUE.items() if dataset.has_labels and not dataset.download
]


@dataclass(frozen=True)
class Challenge:
    """The rules of one exercise. Its "par" is the proved minimum number of flips that solves it."""

    network_name: str
    target_name: str
    mode: str = DIRECT
    victim: str = "gcn"
    defence: str | None = None
    seed: int = 0
    hints: bool = False

    @classmethod
    def from_url(cls, url: str) -> Self:
        """Parse a `query_string`, alone or in a full URL, or raise `InputError`."""
        # An omitted parameter has the same default as on the page.
        defaults = dict(parse_qsl(cls("", "").query_string))
        parameters = defaults | dict(parse_qsl(url.strip().rpartition("?")[2]))
        for name in "network", "target":
            if name not in parameters:
                raise InputError(f"This is no link to a challenge: it names no {name}.")
        check_choice("network", parameters["network"], CHALLENGE_NETWORKS)
        load_builtin(parameters["network"]).get_node_index(parameters["target"])  # validates it
        check_choice("mode", parameters["mode"], MODES)
        check_choice("victim", parameters["victim"], SUPERVISED_NAMES)
        check_choice("defence", parameters["defence"], ["none", *DEFENCES])
        check_choice("hints", parameters["hints"], ["on", "off"])
        seed: str | int = parameters["seed"]
        with suppress(ValueError):
            seed = int(seed)
        check_seed(seed)
        return cls(
            network_name=parameters["network"],
            target_name=parameters["target"],
            mode=parameters["mode"],
            victim=parameters["victim"],
            defence=None if parameters["defence"] == "none" else parameters["defence"],
            seed=int(seed),
            hints=parameters["hints"] == "on",
        )

    @property
    def query_string(self) -> str:
        rules = {"network": self.network_name, "target": self.target_name, "mode": self.mode}
        victim = {"victim": self.victim, "defence": self.defence or "none", "seed": self.seed}
        return urlencode(rules | victim | {"hints": "on" if self.hints else "off"})

    @property
    def network(self) -> Network:
        return load_builtin(self.network_name)

    @property
    def target(self) -> int:
        return self.network.get_node_index(self.target_name)

    @property
    def constraints(self) -> Constraints:
        return Constraints(self.target, self.mode)

    def get_victim(self) -> Victim:
        return resolve_victim(self.victim, defence=self.defence, seed=self.seed)

    @property
    def victim_name(self) -> str:
        victim = self.get_victim()
        if victim.defence is None:
            return victim.spec.title
        return f"{victim.spec.title} behind {victim.defence.get_title(self.network)}"

    @property
    def description(self) -> str:
        """A label with every setting, so that no two challenges have the same one."""
        return (
            f"{self.network.title}, {self.target_name}, {self.mode}, {self.victim_name}, "
            f"seed {self.seed}{', with hints' if self.hints else ''}"
        )

    @property
    def has_par(self) -> bool:
        """Whether the shortest attack's proof covers these rules."""
        is_plain_gcn = self.get_victim().is_plain_gcn
        return is_plain_gcn and self.constraints == get_proof_constraints(self.target)

    @cached
    def get_model(self) -> Model:
        """Return the victim trained on the clean network, with its defence inside the model."""
        return self.get_victim().get_query_model(self.network)

    @cached
    def get_label(self) -> int:
        """Return the index of the class that the student must hide."""
        return resolve_target_class(self.get_model(), self.network, self.target)

    @cached
    def predict_target_proba(self, flips: tuple[Flip, ...]) -> np.ndarray:
        """Return the victim's class probabilities for the target after `flips`."""
        return self.get_model().predict_proba(self.network.apply_flips(flips))[self.target]

    def get_criterion(self) -> SuccessCriterion:
        return SuccessCriterion(self.get_label())

    def is_fooled_by(self, flips: tuple[Flip, ...]) -> bool:
        return self.get_criterion().is_fooled_by_scores(self.predict_target_proba(flips))

    @cached
    def find_dropped_links(self, flips: tuple[Flip, ...]) -> np.ndarray:
        """Return the links that the defence removes from the victim's input after `flips`."""
        attacked = self.network.apply_flips(flips)
        return attacked.find_links_not_in(defend_network(attacked, self.get_victim().defence))

    @cached
    def count_baseline_flips(self) -> int:
        """Return the number of flips that FGA needs, or 0 if it fails."""
        return count_fga_flips(self.network, self.constraints, self.get_model(), None, self.seed)

    def build_par_search_jobs(self) -> list[Job[Search]]:
        """Return the jobs of the search for a shortest attack. Requires `has_par`."""
        assert self.has_par
        return shortest_search.build_search_jobs(
            self.network, self.target, get_surrogate(self.network, self.seed)
        )

    def suggest_fga_flip(self, flips: tuple[Flip, ...]) -> list[Flip]:
        """Return a list with FGA's next flip after `flips`, or an empty one if it has none."""
        gcn = get_surrogate(self.network, self.seed)
        return AttackState(self.network, self.constraints, gcn, start=flips).get_top_flips(1)

    def build_flips(self, pairs: Sequence[tuple[int, int]]) -> tuple[Flip, ...]:
        """Return the flips of the node `pairs`, or raise `InputError` if the rules forbid one."""
        if len(pairs) > MAX_MANUAL_FLIPS:
            raise InputError(f"A challenge allows {MAX_MANUAL_FLIPS} flips at most.")
        flips: list[Flip] = []
        for u, v in pairs:
            flips.append(self.constraints.build_flip(self.network, flips, u, v))
        return tuple(flips)
