"""What a message is about, found by the server before anything is written."""

from dataclasses import dataclass, field

from pydantic import BaseModel

from answers.agent.toolbox import Step, Toolbox
from answers.builtin.calculated import asks_for_figures, from_calculation
from answers.builtin.wording import wording_for
from answers.chat.news.following import sources_on
from answers.chat.news.listing import Listing, stories_for
from answers.chat.scene import Scene, latest_list
from answers.notes import note
from answers.tools.results import Result, fitting
from schemas.chat import Act, Item
from schemas.sources import Source


class Story(BaseModel):
    articles: list[Source]


class Stories(Result):
    stories: list[Story]


class Sources(Result):
    passages: list[Source]


@dataclass(frozen=True)
class Material:
    """`subjects` are what to search for beside it. `items` are those that a list in the answer may stand for."""

    subjects: list[str]
    steps: list[Step] = field(default_factory=list)
    items: list[Item] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    needs_lookup: bool = False


def material_for(scene: Scene, toolbox: Toolbox) -> Material | None:
    """None where there is nothing to write about, which the server says best itself."""
    if scene.intent.act is Act.ASK:
        return _for_question(scene, toolbox)
    if scene.intent.act in (Act.MORE, Act.REWORK):
        return _for_follow_up(scene, toolbox)
    listing = stories_for(scene)
    return _for_stories(scene, listing, toolbox) if listing.items or scene.intent.act is Act.TALK else None


def _for_question(scene: Scene, toolbox: Toolbox) -> Material:
    question, wording = scene.intent.question, wording_for(scene.intent.language)
    calculated = from_calculation(scene.resources, scene.grant, question, wording, scene.now.date())
    steps = list(map(toolbox.hand_over_table, calculated.answer.tables if calculated else []))
    return Material([question], steps, needs_lookup=bool(calculated) or asks_for_figures(question, wording))


def _for_follow_up(scene: Scene, toolbox: Toolbox) -> Material | None:
    sources = fitting(sources_on(scene))
    tables = [] if scene.intent.items else [table for last in scene.history[-1:] for table in last.turn.tables]
    if not sources and not tables:
        return None
    steps = [toolbox.hand_over("sources", Sources(passages=sources)), *map(toolbox.hand_over_table, tables)]
    titles = list(dict.fromkeys(source.title or source.text for source in sources))
    return Material(titles or [scene.message], steps, latest_list(scene.history))


def _for_stories(scene: Scene, listing: Listing, toolbox: Toolbox) -> Material:
    is_news = scene.intent.act is Act.NEWS
    is_of_other_days = is_news and listing.last_day and not listing.topic
    days = note("other_days", scene.intent.language, listing.last_day) if is_of_other_days else None
    stories = Stories(note=days, stories=[Story(articles=sources) for sources in listing.sources])
    subjects = [listing.topic if is_news else scene.message, *(item.title for item in listing.items)]
    steps = [toolbox.hand_over("stories", stories)]
    return Material(list(filter(None, subjects)), steps, listing.items, [days] if days else [])
