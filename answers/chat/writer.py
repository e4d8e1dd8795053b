"""The writer: it gets what the server has found, and gives only drafts that have passed the guards."""

import asyncio
import re
from collections.abc import Callable, Sequence

from answers.agent.brief import Brief
from answers.agent.cast import Cast
from answers.agent.judge import NO_PROSE, Standard
from answers.agent.narrator import WRITING
from answers.agent.research import NO_ANSWER, Research
from answers.agent.toolbox import Step
from answers.asking import Inquiry
from answers.builtin import cannot_answer
from answers.chat import recap
from answers.chat.assistant import Plan
from answers.chat.material import Material
from answers.chat.numbering import uncited_entries
from answers.chat.scene import Scene
from answers.chat.searches import documents_on, further_reading, keywords_in
from answers.guards.drafts import Verdict
from jobs.cleaning.language import reads_as
from jobs.grounding import QUOTATION, language_name
from schemas.answers import Answer, Finding
from schemas.calls import Misstep, MisstepKind, Reply
from schemas.chat import Act

# Small talk need cite nothing, so only its look tells it from a broken reply.
DEBRIS = re.compile(r"[{}\ufffd]|<[\w/|!<]|[%@$&^\\]{2}")


class Writer:
    def __init__(
        self,
        inquiry: Inquiry,
        scene: Scene,
        cast: Cast,
        plan: Plan,
        material: Material,
        hear: Callable[[Finding], None],
    ) -> None:
        self._inquiry, self._scene, self._cast, self._plan, self.material = inquiry, scene, cast, plan, material
        self._player, self._hear = cast.players["writer"], hear
        is_question = scene.intent.act is Act.ASK
        self._standard = Standard(scene.intent.language, not plan.may_cite_nothing, is_question, self._faults)
        self.brief = self._briefed()
        self._research = Research(self.brief, self._player, cast, self._mention)

    async def first_draft(self) -> Answer | None:
        """Only a question for figures or requirements is worth the rounds with tools."""
        scene, plan, material, research = self._scene, self._plan, self.material, self._research
        with self._inquiry.attempt(self._player):
            is_question = scene.intent.act is Act.ASK
            subjects = [plan.question, *material.subjects] if is_question and plan.question else material.subjects
            found = await asyncio.to_thread(documents_on, scene, self._cast, subjects[0], plan.queries)
            research.take_in(found + await self._keywords([*subjects, *plan.queries]))
            if material.steps:  # last, where it is the last to be trimmed
                research.take_in(material.steps)
            asyncio.get_running_loop().call_soon(self._hear, WRITING)
            looks_up = is_question and (plan.needs_lookup or material.needs_lookup)
            return await self._checked(await (research.draft() if looks_up else research.write()))
        return None

    async def next_draft(self, reason: str, queries: Sequence[str]) -> Answer | None:
        with self._inquiry.attempt(self._player):
            if queries:
                found = await asyncio.to_thread(further_reading, self._cast, queries)
                self._research.take_in(found + await self._keywords(queries))
            return await self._checked(await self._research.rewrite([reason], "chat_revise"))
        return None

    async def _checked(self, draft: Reply) -> Answer | None:
        return await self._inquiry.checked(draft, self._research, self._cast.veil, self._standard)

    async def _keywords(self, texts: Sequence[str]) -> list[Step]:
        """An explanation is kept for everyone, so a caller's own model writes none."""
        return await keywords_in(self._scene, self._cast, texts, may_write=not self._inquiry.own_model)

    def _mention(self, finding: Finding) -> None:
        """Without the search words, which may be a model's."""
        if finding.found:
            self._hear(finding.model_copy(update={"query": ""}))

    def _briefed(self) -> Brief:
        scene, veil, prompts = self._scene, self._cast.veil, self._player.prompts
        persona, language = scene.persona, scene.intent.language
        task = prompts.fill(f"chat_{scene.intent.act}", no_answer=NO_ANSWER)
        manner = {"persona": persona.name, "character": persona.character, "language": language_name(language)}
        instructions = prompts.fill(
            "chat_writer", task=task, mode=scene.mode.writer, **manner, **recap.today(scene.now)
        )
        facts = recap.reader_of(scene, veil)
        if not scene.history and (greeting := persona.greeting.get(language)):
            facts.append(recap.told("Open with your greeting", greeting, veil))
        if self._plan.question:
            facts.append(recap.told("The message seems to mean", self._plan.question, veil))
        return recap.brief_on(scene, veil, instructions, *facts)

    def _faults(self, verdict: Verdict) -> list[Misstep]:
        """A quotation keeps the language of its source."""
        text, intent = verdict.text, self._scene.intent
        is_debris = not verdict.sources and not verdict.tables and DEBRIS.search(text)
        if is_debris or text.lstrip("`json \n").startswith(("{", "[{")) or not any(map(str.isalpha, text)):
            return [NO_PROSE]
        if not reads_as(QUOTATION.sub("", text), intent.language, cannot_answer(intent.language)):
            return [Misstep(MisstepKind.WRONG_LANGUAGE, f"The answer is not in {language_name(intent.language)}.")]
        return uncited_entries(verdict) if intent.act is Act.NEWS else []
