import threading
import time

from semalign_core.check import NO_LEXICON, Coverage
from semalign_core.explore.guide import Guide
from semalign_ui.workbench.frames import Explainer
from tests.support import read_one


def test_a_guide_that_is_slow_to_load_holds_up_no_reply():
    record, may_finish, loads = read_one("# ::snt Go\n(g / go-02 :AGR0 (y / you))"), threading.Event(), []

    def load():
        loads.append(may_finish.wait(60))
        return Guide(NO_LEXICON, Coverage(), ())

    explainer = Explainer(load)
    assert [explainer.explain(record) for _ in range(2)] == [{"isComing": True}] * 2
    may_finish.set()
    while "isComing" in (answer := explainer.explain(record)):
        time.sleep(0.01)
    assert ([one["element"] for one in answer["findings"]], loads) == (["g :AGR0 y"], [True])
