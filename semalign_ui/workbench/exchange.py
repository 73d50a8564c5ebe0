"""The exchange between a bench in the browser and its server; `protocol.py` has the messages.

Streamlit drops triggers that come faster than it reruns. So the browser keeps an outbox and has one numbered
request in flight, which it sends again until a reply with that number arrives. Everything in a request is safe
to do twice, also on a server that has just restarted.
"""

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from semalign_core.errors import SemAlignError
from semalign_core.project import StoreUnavailable
from semalign_ui.workbench import protocol
from semalign_ui.workbench.protocol import Json, Request, Result

OUR_FAULT = "SemAlign has a fault here, and has written the details to its log. Please report it"
_Outcome = TypeVar("_Outcome")
_log = logging.getLogger(__name__)


class Exchange(ABC):
    """Answers each request of its own scope once. A reply with a `failure` has the browser send the request again."""

    request_type: type[Request[Any]] = Request[str]

    def __init__(self, scope: str) -> None:
        self.scope = scope
        self._reply: Json = {}

    def data(self, request: object) -> Json:
        """Return what the component is given: what it works on, and the reply to the latest request."""
        if isinstance(request, dict) and request.get("scope") == self.scope:
            is_repeated = bool(self._reply) and request.get("id") == self._reply["id"]
            if not is_repeated or "failure" in self._reply:
                self._reply = {"id": request.get("id"), **self._reply_or_failure(request, is_repeated=is_repeated)}
        return {"scope": self.scope, "reply": self._reply, **self._setting()}

    def describe_outage(self, error: StoreUnavailable) -> str:
        return error.message

    @abstractmethod
    def _setting(self) -> Json:
        """Return who works on what."""

    @abstractmethod
    def _answer(self, request: Request[Any]) -> Mapping[str, Any]:
        """Save the request's decisions, and return a `protocol.Reply`."""

    def _reply_or_failure(self, request: Json, *, is_repeated: bool) -> Mapping[str, Any]:
        try:
            return self._answer(protocol.read(request, self.request_type))
        except StoreUnavailable as error:
            return {"failure": self.describe_outage(error)}
        except SemAlignError as error:
            return {"failure": error.message}
        except Exception:
            if not (is_repeated and self._reply["failure"] == OUR_FAULT):
                _log.exception("A request from the workbench could not be answered")
            return {"failure": OUR_FAULT}


def or_refusal(act: Callable[[Any], _Outcome], part: object) -> _Outcome | Result:
    """Return the outcome of one decision or question, or else a refusal, so that it does not hold up the outbox."""
    try:
        return act(part)
    except StoreUnavailable:
        raise
    except SemAlignError as error:
        return {"refused": error.message}
    except Exception:
        _log.exception("A decision or a question from the workbench could not be handled")
        return {"refused": OUR_FAULT, "isOurFault": True}
