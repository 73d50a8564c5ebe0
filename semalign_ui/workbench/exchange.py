"""The protocol between a bench in the browser and its server.

Streamlit drops triggers that come faster than it reruns. So the browser keeps an outbox and has one numbered
request in flight, which it sends again until a reply with that number arrives. Everything in a request is safe
to do twice, also on a server that has just restarted.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable

from semalign_core.errors import SemAlignError
from semalign_core.store.database import StoreUnavailable
from semalign_ui.workbench.payload import Json


class Exchange(ABC):
    """Answers each request of its own scope once."""

    def __init__(self, scope: str) -> None:
        self.scope = scope
        self._reply: Json = {}

    def data(self, request: Json | None) -> Json:
        """Return what the component is given: what it works on, and the reply to the latest request."""
        is_new = request and (request["id"] != self._reply.get("id") or "failure" in self._reply)
        if request and is_new and request["scope"] == self.scope:
            try:
                self._reply = {"id": request["id"], **self._answer(request)}
            except StoreUnavailable as error:
                self._reply = {"id": request["id"], "failure": self.describe_outage(error)}
        return {"scope": self.scope, "reply": self._reply, **self._setting()}

    def describe_outage(self, error: StoreUnavailable) -> str:
        return error.message

    @abstractmethod
    def _setting(self) -> Json:
        """Say who works on what."""

    @abstractmethod
    def _answer(self, request: Json) -> Json: ...


def or_refusal(act: Callable[[Json], Json], part: Json) -> Json:
    """Do one part of a request. One that fails is refused, or it would hold up the outbox for ever."""
    try:
        return act(part)
    except StoreUnavailable:
        raise
    except SemAlignError as error:
        return {"refused": error.message}
    except (KeyError, TypeError, ValueError, AttributeError):
        return {"refused": "The request could not be read"}
