"""The duty of having a model's replicas read tender files."""

from jobs.llm.checked import Interview
from jobs.llm.prompt_files import Prompts
from jobs.tenders.step import ExtractRequirements
from ray_cluster.clerk import Clerk
from ray_cluster.duty import Clients, Journals, SupersededError
from schemas.extraction import Extraction
from schemas.ledger import EXTRACT, Work
from schemas.models import Casting
from store import papers


class Extracting:
    """Each accepted reply is stored as it comes, so a file that is begun again asks only what is still unanswered."""

    step = EXTRACT

    def __init__(
        self, clerk: Clerk, reader: Casting, classifier: Casting, settings: Extraction, prompts: Prompts
    ) -> None:
        self.casting, self._clerk = reader, clerk
        self._extractor = ExtractRequirements(reader, classifier, settings, prompts)
        self._journals = {role.name: Journals(clerk, role, self._extractor.recipe) for role in (reader, classifier)}

    def at_once(self, slots: int) -> int:
        return self._extractor.settings.documents_at_once

    async def do(self, work: Work, clients: Clients) -> None:
        extractor = self._extractor

        def interview(casting: Casting) -> Interview:
            return extractor.interview(casting, clients[casting.label], self._journals[casting.name].of(work))

        if not (paper := await self._clerk.insist(papers.paper_to_read, work)):
            raise SupersededError
        findings = await extractor.run(paper.file, paper.type, paper.clauses, interview)
        await self._clerk.insist(papers.publish_findings, work, findings, self.casting.model.name, extractor.recipe)
