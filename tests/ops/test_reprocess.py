"""`kvarn reprocess` on real Postgres, with the driver's parts in threads and a server that injects faults."""

import random
import uuid
from contextlib import contextmanager
from datetime import date

import pytest

from ops.cli.reprocess_page import preview_page
from ops.nightly import stages
from ops.reprocess import reprocess
from ops.reprocess.forecast import stand_for_all
from ops.reprocess.preview import preview
from ray_cluster.preparing import prepare_batch
from ray_cluster.recipes import model_steps
from ray_cluster.reprocessing import Steward
from schemas.errors import BadInputError, SetupError
from schemas.ledger import PREPARE
from schemas.reprocessing import ReprocessReport, Selection, Terms
from schemas.settings import Settings
from store import ledger
from store.database import connect
from store.stale import Owed
from store.tallies import counts
from tests.dispatching import dispatcher_for
from tests.events import speech, tender
from tests.scripted import MODEL, ScriptedServer, material, pointing, truthful
from tests.threads import until_stopped

LONG = "\n\n".join(f"Stycke {n} handlar om bron. Den har {n} pelare." for n in range(100, 160))
ALL, UNATTENDED = Selection(), Terms(unattended=True)


def speeches(count):
    return [speech(str(n), f"Bron vid väg {n} måste lagas.") for n in range(count)]


def lying(request):
    return truthful(request, summary="Bron kostar 987654 kronor.")


def either(request):
    return (
        pointing(request) if "# Type of file" in material(request) or ".txt" in material(request) else truthful(request)
    )


class Operator:
    def __init__(self, database, url, server, prompts, step):
        self.database, self.server, self.prompts, self._step = database, server, prompts, step
        roles = {"summariser": {"part_characters": 1500}}
        self.settings = Settings(database_url=url, llm_url=server.url, llm_model=MODEL, prompts=prompts, roles=roles)

    def change_prompt(self, text, name="summarise"):
        (self.prompts / f"{name}.txt").write_text(text)

    @contextmanager
    def cluster(self):
        """Reads the prompts now, as a start does."""
        settings = self.settings
        steward, castings = Steward(settings.database_url, model_steps(settings)), settings.castings()

        def work(stop):
            with connect(settings.database_url) as connection:
                steward.forget_other_recipes(connection)
                while not stop.wait(0.02):
                    steward.tend(connection)
                    if batch := ledger.lease(connection, PREPARE, uuid.uuid4(), ledger.Appetite()):
                        prepare_batch(connection, self._step, batch)

        model = castings["summariser"].model
        with dispatcher_for(settings.database_url, model, prompts=self.prompts, castings=castings), until_stopped(work):
            yield

    def ask(self, among=ALL, terms=Terms(), wait=True):  # noqa: B008
        return reprocess(self.settings, among, terms, print, print, wait)

    def run(self, among=ALL, terms=Terms()):  # noqa: B008
        with self.cluster():
            report = self.ask(among, terms)
        c = counts(self.database)
        assert (c.accepted, c.waiting, c.running) == (c.done + c.failed, 0, 0)
        return report

    def rows(self, query):
        return self.database.execute(query).fetchall()

    def summaries(self):
        return self.rows("SELECT document_id, method, summary FROM api.summaries ORDER BY 1")

    def open_alerts(self):
        return self.rows("SELECT check_name FROM alerts WHERE resolved_at IS NULL")


@pytest.fixture
def operator(database, database_url, tmp_path, prepare_with):
    with ScriptedServer(either) as server:
        yield Operator(database, database_url, server, tmp_path, prepare_with(llm_model="any"))


def test_changed_prompt_costs_what_the_dry_run_said_embeds_nothing_and_can_be_taken_back_for_free(operator, publish):
    publish([*speeches(25), speech("long", LONG), speech("a", "Bron är stängd.", kind="article")])
    publish([tender("The supplier shall be insured. It is a fine day.", "a.txt")])
    foreseen = preview(operator.settings, ALL, 0)
    assert (foreseen.stale, foreseen.seconds, operator.server.requests) == (28, None, [])
    first, written = operator.run(), operator.summaries()
    assert (first.stale, first.llm_calls, first.embedded_passages) == (28, foreseen.llm_calls, 0)
    assert first.llm_calls == len(operator.server.requests) > 35
    assert operator.ask(terms=UNATTENDED) == ReprocessReport()

    operator.change_prompt("Summarise in $language.")
    operator.server.script = lambda request: truthful(request, summary="Bron måste lagas.")
    foreseen, changed = preview(operator.settings, ALL, 0), operator.run()
    assert (changed.stale, changed.llm_calls, changed.embedded_passages) == (26, foreseen.llm_calls, 0)
    assert foreseen.seconds is not None
    assert operator.summaries() != written

    (operator.prompts / "summarise.txt").unlink()
    assert (preview(operator.settings, ALL, 0).llm_calls, operator.run().llm_calls) == (0, 0)
    assert operator.summaries() == written


def test_bad_recipe_stops_early_keeps_the_old_results_and_alerts_until_it_is_gone(operator, publish):
    publish(speeches(60))
    operator.run()
    written = operator.summaries()
    operator.change_prompt("Invent.")
    operator.server.script = lying
    report = operator.run()
    assert "refused" in report.stopped
    assert (report.llm_calls, report.left, report.over_budget) == (40, 40, False)
    assert (operator.summaries(), operator.open_alerts()) == (written, [("bad_recipe",)])
    assert operator.run(terms=UNATTENDED).llm_calls == 0
    operator.change_prompt("Mended.")
    assert preview(operator.settings, ALL, 0).llm_calls == 60
    (operator.prompts / "summarise.txt").unlink()
    assert (operator.run().stale, operator.open_alerts()) == (0, [])


def test_first_wave_keeps_its_size_when_the_planner_takes_the_ledger_for_empty(operator, publish):
    publish(speeches(30))
    operator.database.execute("ANALYZE work")
    operator.ask(wait=False)
    Steward(operator.settings.database_url, model_steps(operator.settings)).tend(operator.database)
    assert operator.rows("SELECT sum(released) FROM trials") == [(20,)]


def test_keep_going_tries_every_document(operator, publish):
    publish(speeches(30))
    operator.server.script = lying
    report = operator.run(terms=Terms(keep_going=True))
    assert (report.refused, report.stopped, operator.open_alerts()) == (60, None, [])


def test_replicas_that_give_no_usable_reply_leave_what_was_found_before(operator, publish):
    publish([tender("The supplier shall be insured. It is a fine day.", "a.txt")])
    operator.run()
    found = operator.rows(query := "SELECT text, found_by, method FROM api.requirements")
    assert found[0][2] == MODEL
    operator.change_prompt("Invent.", "extract")
    operator.server.script = lambda _: "no"
    assert (operator.run().failed, operator.rows(query)) == (1, found)
    assert operator.run(terms=UNATTENDED).stale == 0


def test_budgets_leave_the_rest_for_the_next_run(operator, publish):
    publish(speeches(30))
    late = operator.run(terms=Terms(minutes=0))
    assert (late.llm_calls, late.left, late.over_budget) == (0, 30, True)
    poor = operator.run(terms=Terms(tokens=1000))
    assert (poor.tokens, poor.left, poor.over_budget) == (8 * 120, 22, True)
    assert operator.run().llm_calls == 22


def test_run_outlasts_its_command_and_a_second_command_doubles_nothing(operator, publish):
    publish(speeches(30))
    assert operator.ask(wait=False).stale == counts(operator.database).waiting == 30
    assert operator.ask(terms=UNATTENDED).stale == 0
    assert operator.run().stale == len(operator.server.requests) == 30
    assert operator.rows("SELECT count(*) FROM reprocessings WHERE ended_at IS NULL") == [(0,)]


def test_prompt_that_the_workers_do_not_have_is_refused_and_fails_the_nights_stage(operator, publish):
    publish(speeches(2))
    with operator.cluster():
        operator.change_prompt("Newer.")
        report = operator.ask()
        with pytest.raises(SetupError, match="kvarn down"):
            stages.reprocess(stages.Shift(operator.settings, None, lambda: UNATTENDED, print, print))
    assert ("kvarn down" in report.stopped, operator.server.requests) == (True, [])


def test_live_work_and_backfills_go_first(operator, publish, send):
    publish(speeches(2))
    operator.ask(Selection(steps=("prepare",), force=True), wait=False)
    send(speech("bulk"), priority=1)
    [first] = ledger.lease(operator.database, PREPARE, uuid.uuid4(), ledger.Appetite())
    assert first.document_id == "speech:bulk"


def test_filters_narrow_by_kind_step_date_and_id(operator, publish):
    dated = [speech(year, f"Bron {year}.", published_at=f"{year}-03-01T10:00:00Z") for year in ("2020", "2022")]
    publish([*dated, speech("a", "Bron är stängd.", kind="article")])
    for among, expected in [
        (Selection(kinds=("article",)), 1),
        (Selection(steps=("extract",)), 0),
        (Selection(since=date(2021, 1, 1)), 1),
        (Selection(until=date(2022, 3, 1)), 2),
        (Selection(ids=("speech:2020",)), 1),
    ]:
        assert preview(operator.settings, among, 0).stale == expected
    with pytest.raises(BadInputError, match="no document speech:none"):
        operator.ask(Selection(ids=("speech:none",)))


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE texts SET terms_recipe = 'older'",
        "UPDATE summaries SET recipe = 'older' WHERE method = 'builtin'",
        "DELETE FROM terms",
        "DELETE FROM passages",
    ],
)
def test_preparing_the_same_text_again_keeps_the_models_summary_and_asks_nothing(operator, publish, damage):
    publish(speeches(1))
    operator.run()
    written = operator.summaries()
    operator.database.execute(damage)
    operator.database.execute("DELETE FROM model_calls")
    assert operator.run() == ReprocessReport(stale=1)
    assert (operator.summaries(), operator.ask().stale) == (written, 0)


def test_text_that_comes_out_otherwise_or_was_lost_gets_a_new_summary(operator, publish):
    publish(speeches(2))
    operator.run()
    written = operator.summaries()
    operator.database.execute("UPDATE texts SET recipe = 'older', text = 'Annat.' WHERE document_id = 'speech:0'")
    operator.database.execute(
        "UPDATE summaries SET summary = 'Annat.'; DELETE FROM texts WHERE document_id = 'speech:1'"
    )
    assert (operator.run().stale, operator.summaries()) == (2, written)


def test_force_mends_a_broken_vector(operator, publish):
    publish(speeches(2))
    whole = operator.rows(query := "SELECT embedding::text FROM api.passages ORDER BY document_id")
    operator.database.execute("UPDATE vectors SET embedding = embedding + embedding WHERE document_id = 'speech:0'")
    assert operator.run(Selection(steps=("prepare",), force=True)).embedded_passages == 1
    assert operator.rows(query) == whole


def test_sample_shows_old_and_new_measures_rewrites_and_changes_nothing(operator, publish):
    publish([speech("true", "Bron måste lagas [red]nu[/red]."), speech("false", "Vägen är för smal.")])
    operator.server.script = lambda request: (lying if "smal" in material(request) else truthful)(request)
    everything = (
        "SELECT (SELECT count(*) FROM model_calls), (SELECT count(*) FROM missteps), sum(accepted) FROM tallies"
    )
    before = operator.summaries(), operator.rows(everything)
    foreseen = preview(operator.settings, ALL, 20)
    assert (operator.summaries(), operator.rows(everything)) == before
    assert {c.document_id: c.new and c.new.method for c in foreseen.samples} == {
        "speech:true": MODEL,
        "speech:false": None,
    }
    assert foreseen.llm_calls == foreseen.sample_calls == operator.run().llm_calls == 3
    page = preview_page(foreseen)
    assert all(words in page for words in ("old (builtin)", f"new ({MODEL})", "invented_figure", "[red]nu[/red]"))


@pytest.mark.parametrize("seed", range(5))
def test_sample_of_very_unequal_documents_counts_their_parts_within_two_percent(seed):
    chance = random.Random(seed)
    owed = [Owed(str(n), 1, int(chance.lognormvariate(8, 1.5))) for n in range(20_000)]
    drawn = stand_for_all(owed, 1000)
    assert len(drawn) <= 1000
    counted = sum(documents * (1 + piece.size // 8000) for piece, documents in drawn.items())
    assert counted == pytest.approx(sum(1 + piece.size // 8000 for piece in owed), rel=0.02)
