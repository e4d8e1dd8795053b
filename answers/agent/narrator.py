"""Turns what the agent finds into progress notes for whoever waits. The notes never affect the answer."""

import asyncio
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from answers.agent.models import client_of, within
from answers.builtin.wording import language_of
from answers.resources import Resources
from jobs.grounding import Source, language_name
from jobs.llm.prompt_files import Prompts
from jobs.llm.protocol import chat_request
from jobs.privacy.labels import LABEL
from schemas.answers import Finding
from schemas.calls import Call, Misstep, MisstepKind, Reply
from schemas.errors import KvarnError
from schemas.models import Casting, Model
from schemas.word_files import read_toml
from store.model_calls import record_consultation
from store.model_servers import with_servers

PATIENCE_SECONDS = 4
LONGEST_NOTE, LONGEST_QUERY, MOST_TITLES = 300, 120, 3
SEARCHES = ("text_search", "semantic_search")
STAGES = LOOKING, WRITING, JUDGING, REVISING = [
    Finding(tool=stage) for stage in ("looking", "writing", "judging", "revising")
]
PHRASES: dict[str, dict[str, str]] = read_toml(__file__, "narrator.toml")
ASCII_RUN = re.compile(r"[!-~]+")
LIKE_AN_ID = re.compile(r"[\d\[\]<>]|\w[:/.@]+\w")


class Narrator:
    """Its model sees only the server's own note, which is veiled, and never the question."""

    def __init__(self, resources: Resources, question: str, casting: Casting | None, language: str = "") -> None:
        self._resources, self._question, self._casting, self._language = resources, question, casting, language

    @contextmanager
    def listening(self, tell: Callable[[str], None]) -> Iterator[Callable[[Finding], None]]:
        findings: asyncio.Queue[Finding] = asyncio.Queue()
        narrating = asyncio.create_task(self._follow(findings, tell))
        try:
            yield findings.put_nowait
        finally:
            narrating.cancel()

    async def _follow(self, findings: asyncio.Queue[Finding], tell: Callable[[str], None]) -> None:
        """While findings wait, the model is passed over. One that is slow or away is not asked again."""
        while True:
            finding = await findings.get()
            note, language = await asyncio.to_thread(own_note, finding, self._question, self._language)
            if self._casting and findings.empty() and finding not in STAGES:
                try:
                    note = await self._reworded(self._casting, note, language)
                except KvarnError:
                    self._casting = None
            tell(note)

    async def _reworded(self, casting: Casting, note: str, language: str) -> str:
        prompt = Prompts(self._resources.settings.prompts).fill("narrate", language=language_name(language))
        messages = [{"role": "system", "content": prompt}, {"role": "user", "content": note}]
        async with within(PATIENCE_SECONDS), client_of(await asyncio.to_thread(self._model, casting)) as client:
            reply = await client.complete(chat_request(casting, messages, None), patience=0)
        missteps = await asyncio.to_thread(_missteps, reply, note)
        await asyncio.to_thread(self._log, casting, Call(b"", reply, missteps, len(prompt + note), rewrite=False))
        return note if missteps else " ".join(reply.text.split())

    def _model(self, casting: Casting) -> Model:
        with self._resources.pool.connection() as connection:
            return with_servers(connection, casting)

    def _log(self, casting: Casting, call: Call) -> None:
        with self._resources.pool.connection() as connection:
            record_consultation(connection, [call], call.missteps, [], casting, "")


def own_note(finding: Finding, question: str, language: str = "") -> tuple[str, str]:
    """With its language. The search words are a model's, so they stand only if they add nothing to the question."""
    language = language or language_of(question)
    phrases, query = PHRASES.get(language, PHRASES["en"]), " ".join(finding.query.split())
    if finding in STAGES:
        return phrases[finding.tool], language
    titles = "; ".join(list(dict.fromkeys(finding.found))[:MOST_TITLES])
    otherwise = phrases["queried" if finding.tool == "sql" else "nothing"]
    note = phrases["found"].format(" ".join(titles.split()).rstrip(".")) if titles else otherwise
    if finding.tool in SEARCHES and 0 < len(query) <= LONGEST_QUERY and not any(_inventions(query, question)):
        note = f"{phrases['searched'].format(query)} {note}"
    return LABEL.sub(lambda label: "…" if label["kind"] else label[0], note), language


def _missteps(reply: Reply, note: str) -> list[Misstep]:
    """The first, and with none of its words, which would outlive an erased document."""
    is_a_note = reply.finish_reason != "length" and 0 < len(reply.text.strip()) <= LONGEST_NOTE
    kind = next(_inventions(reply.text, note), None) if is_a_note else MisstepKind.MALFORMED
    return [Misstep(kind, "The note was replaced by the server's own.")] if kind else []


def _inventions(text: str, supplied: str) -> Iterator[MisstepKind]:
    """A model may write in another language than it is told to, so figures are read in each."""
    for language in PHRASES:
        yield from (misstep.kind for misstep in Source(supplied, language).missteps_in(text))
    if any(map(LIKE_AN_ID.search, _tokens(text) - _tokens(supplied))):
        yield MisstepKind.INVENTED_ID


def _tokens(text: str) -> set[str]:
    return {run.strip("\"'().,:;!?").lower() for run in ASCII_RUN.findall(text)}
