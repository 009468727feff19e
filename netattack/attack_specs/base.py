"""The base class of the specs of targeted and global attacks."""

from dataclasses import KW_ONLY, dataclass

from ..runtime.registry import Spec


@dataclass(frozen=True, eq=False, repr=False)
class AttackSpec(Spec):
    """The properties that every attack declares."""

    summary: str  # completes a sentence that begins with the title
    _: KW_ONLY
    uses_surrogate: bool = False  # it chooses flips on a GCN, whichever model it attacks
    queries_victim: bool = False  # its flips depend on the attacked model's predictions
    is_baseline: bool = False  # it draws flips at random, and is not expected to be strong

    def is_transferred(self, *, is_victim_surrogate: bool, can_query_victim: bool = True) -> bool:
        """Return whether its flips are chosen on a GCN, while the victim is another model.

        Parameters
        ----------
        is_victim_surrogate
            Whether the victim is the attacker's GCN, fixed or retrained, with no defence.
        can_query_victim
            False if the victim is an embedding, since a GCN is then queried instead.
        """
        if self.queries_victim:
            return not can_query_victim
        return self.uses_surrogate and not is_victim_surrogate
