"""What a graph's concepts and roles mean, and what is wrong in it. A tab asks for this apart from its page turns."""

from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor, wait

from semalign_core.check import inventory_of
from semalign_core.explore.guide import Card, Guide, owners
from semalign_core.model import Record, is_inverse
from semalign_ui.workbench.protocol import Json

_PATIENCE_SECONDS = 0.1  # any longer, and the tab's next decision would wait behind its question
_loading = ThreadPoolExecutor(2, "semalign-guide")


class Explainer:
    """Explains records with the guides that `load` returns, which the first time may take seconds."""

    def __init__(self, load: Callable[..., Guide], *, with_findings: bool = True) -> None:
        self._load, self._with_findings = load, with_findings
        self._coming: dict[Hashable, Future[Guide]] = {}

    def explain(self, record: Record, *arguments: Hashable) -> Json:
        """Return a record's cards and findings, or that the tab should ask again. `load` is given the `arguments`."""
        coming = self._coming.pop(arguments, None) or _loading.submit(self._load, *arguments)
        if not wait([coming], _PATIENCE_SECONDS).done:
            self._coming[arguments] = coming
            return {"isComing": True}
        guide = coming.result()
        findings = guide.findings(record) if self._with_findings else []
        graph, inventory = record.graph, inventory_of(record)
        return {
            "cards": {variable: _card_data(card) for variable, card in guide.cards(record).items()},
            "places": {
                element: {
                    "owner": owner,
                    "role": role,
                    "meaning": inventory.describe(role) or "",
                    "isInverse": element in graph.edge and is_inverse(graph.edge[element].role),
                }
                for element, (owner, role) in owners(record).items()
            },
            "findings": [{"element": one.element, "message": one.message} for one in findings],
        }


def _card_data(card: Card) -> Json:
    lists = {name: [one._asdict() for one in getattr(card, name)] for name in ("arguments", "senses")}
    return card._asdict() | lists
