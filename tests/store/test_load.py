from benchmarks.load import run_load, set_up
from benchmarks.load_audit import audit
from semalign_core.paths import RESOURCES
from semalign_core.store.schema import decisions, states, tallies
from tests.browser.driving import App
from tests.support import read


def test_a_team_loses_nothing_and_repeats_nothing_when_the_server_is_killed(store, database, tmp_path):
    tokens = set_up(store, read((RESOURCES / "en" / "samples.amr").read_text("utf-8")), "en", people=5, each=24)
    app = App(tmp_path / "app", database_url=str(database))
    run = run_load(app, store, tokens, each=24, pause=0.05)
    assert run.unacknowledged > 0
    assert [(len(annotator.made), annotator.outbox) for annotator in run.annotators] == [(24, [])] * 5
    assert audit(store, run.annotators) == {}
    assert "Traceback" not in app.log.read_text()

    last = run.annotators[0].made[-1].decision
    with store.writing() as connection:  # the audit can fail
        connection.execute(states.delete().filter_by(item_id=last["item"], annotator="annotator 1"))
        connection.execute(decisions.delete().filter_by(uid=last["uid"]))
        connection.execute(tallies.update().filter_by(annotator="annotator 2").values(counts="{}"))
    assert audit(store, run.annotators) == {"lost": 1, "wrong state": 1, "wrong tally": 1}
