"""Decides whether a model's draft may be sent: private names are put back, and then the guards check it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from pydantic_core import to_json

from answers.agent.log import Log
from answers.agent.research import NO_ANSWER
from answers.builtin import cannot_answer
from answers.guards.drafts import UNCITED, Verdict
from answers.guards.figures.literals import is_traceable
from answers.guards.register import Register
from answers.guards.stored import check_with_store
from answers.resources import Resources
from jobs.llm.checked import unfinished
from jobs.llm.tool_calls import calls_in
from jobs.privacy import Veil
from jobs.privacy.labels import LABEL
from schemas.access import Grant
from schemas.answers import Answer, Outcome
from schemas.calls import Misstep, MisstepKind, Reply

NO_ROWS = {"rows": [], "rows_left_out": True}
UNTRACED = "The query of [T{}] gives values that cannot be traced to the data. They are no evidence."
NO_PROSE = Misstep(MisstepKind.MALFORMED, "It is no answer. There are no more calls, so write plain sentences.")


@dataclass(frozen=True)
class Standard:
    """What an answer is held to, beside the guards."""

    language: str
    must_cite: bool = True
    may_decline: bool = True
    faults_in: Callable[[Verdict], list[Misstep]] = lambda _: []


@dataclass(frozen=True)
class Judge:
    """`question` is the user's own words, and never a model's."""

    resources: Resources
    grant: Grant
    question: str
    register: Register
    veil: Veil
    standard: Standard

    def judge(self, reply: Reply, method: str, log: Log, outcome: Outcome) -> Answer | list[Misstep]:
        """The answer, or the faults that stop it. A query that a model wrote is shown, cited or not."""
        if fault := _unfit(reply, self.veil) or self._disclosure(reply.text):
            log.blame([fault])
            return [fault]
        verdict = self._verdict(reply.text)
        log.blame(verdict.missteps)
        queries = [table for table in self.register.tables if table.query and table not in verdict.tables]
        tables = verdict.tables + [one if is_traceable(one) else one.model_copy(update=NO_ROWS) for one in queries]
        return verdict.faults or Answer(
            answer=verdict.text,
            sources=verdict.sources,
            tables=tables,
            unsupported=verdict.unsupported,
            outcome=outcome,
            method=method,
            notes=[UNTRACED.format(number) for number, table in enumerate(tables, 1) if not is_traceable(table)],
        )

    def _verdict(self, draft: str) -> Verdict:
        standard = self.standard
        if standard.may_decline and _declines(draft, in_words := cannot_answer(standard.language)):
            return Verdict(in_words)
        revealed = self.veil.reveal(draft.replace(NO_ANSWER, ""))
        verdict = check_with_store(revealed, self.register, self.question, self.resources)
        further, waived = standard.faults_in(verdict), None if standard.must_cite else UNCITED
        missteps, faults = ([one for one in found if one != waived] for found in (verdict.missteps, verdict.faults))
        return replace(verdict, missteps=further + missteps, faults=further + faults)

    def _disclosure(self, draft: str) -> Misstep | None:
        """A surname's label stands for the whole name, which a limited caller could otherwise fish for."""
        if self.grant.sees_everything:
            return None
        seen = to_json([self.question, self.register.documents, self.register.tables]).decode().casefold()
        unseen = (label[0] for label in LABEL.finditer(draft) if self.veil.reveal(label[0]).casefold() not in seen)
        label = next(unseen, None)
        return Misstep(MisstepKind.REFUSED, f"The reader may not see {label}. Leave that label out.") if label else None


def _unfit(reply: Reply, veil: Veil) -> Misstep | None:
    """What is wrong with a draft before any guard has read it."""
    if reply.tool_calls or calls_in(reply.text):
        return NO_PROSE
    if labels := veil.unknown_labels(reply.text):
        return Misstep(MisstepKind.INVENTED_ID, f"The label {labels[0]} is in no result. Copy labels exactly.")
    return unfinished(reply)


def _declines(draft: str, in_words: str) -> bool:
    """The model's own words for it are dropped, since they cite nothing."""
    rest = draft.replace(f"[{NO_ANSWER}]", "")
    return (NO_ANSWER in draft and "[" not in rest) or draft.strip(" \n.。") == in_words.strip(".。")
