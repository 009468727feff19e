"""A model with a defence inside it."""

from dataclasses import dataclass, field

import numpy as np

from ..core.network import Network, check_network
from .base import Model, TrainingRecipe
from .defences import DefenceSpec


@dataclass(frozen=True, eq=False)
class DefendedModel(Model):
    """Applies `defence` to every network before `model` predicts on it."""

    model: Model
    defence: DefenceSpec = field()
    title: str = "defended model"

    @property
    def seed(self) -> int | None:
        return self.model.seed

    @property
    def seen_nodes(self) -> np.ndarray | None:
        return self.model.seen_nodes

    def predict_proba(self, network: Network) -> np.ndarray:
        check_network(network)
        return self.model.predict_proba(self.defence.apply(network))

    def vectors(self, network: Network) -> np.ndarray:
        check_network(network)
        return self.model.vectors(self.defence.apply(network))

    def get_undefended_model(self) -> Model:
        return self.model

    def get_recipe(self) -> TrainingRecipe | None:
        recipe = self.model.get_recipe()
        if recipe is None or self.defence.user_callable:
            return None
        return recipe._replace(defence=self.defence.name)


def wrap_with_defence(model: Model, defence: DefenceSpec | None, network: Network) -> Model:
    """Return `model` with `defence` inside it. `network` determines the defence's title."""
    if defence is None:
        return model
    return DefendedModel(model, defence, f"{model.title} behind {defence.get_title(network)}")
