"""Small talk, and what is said about the reader's own memory."""

from collections.abc import Iterator

from answers.chat.modes import BUILT_IN
from answers.chat.news.listing import stories_for
from answers.chat.news.quoting import lead
from answers.chat.news.subjects import subject_in, subjects_of
from answers.chat.replies.draft import Draft
from answers.chat.replies.phrases import echo
from answers.chat.rules import understand
from schemas.chat import KEPT_DAYS, Act, Remark

WITH_A_STORY = (Remark.GREETING, Remark.WELLBEING, Remark.OTHER)
LENGTH = (1, 300)  # sentences and bytes
RECENT_DAYS = 2
RECALLED_MESSAGES, SHOWN_MESSAGES = 10, 3
SHORTEST_RECALLED = 20  # bytes


def talk(draft: Draft) -> None:
    scene, intent = draft.scene, draft.scene.intent
    opening = list(acknowledge(draft))
    if intent.remark not in (Remark.GREETING, Remark.OTHER):
        opening.append(draft.say(intent.remark, host=echo(scene.persona.name)))
    wants_story = intent.remark in WITH_A_STORY and (intent.likes or not intent.dislikes)
    story = _story(draft) if wants_story else ""
    if intent.remark is Remark.OTHER and not (intent.name or intent.likes or intent.dislikes):
        opening.append(draft.say("about_weather" if _is_of_weather(draft) else "other"))
        opening += _recollect(draft) if not scene.history else ()
    draft.add(*opening)
    draft.add(story or (draft.say("offer") if wants_story and not intent.likes else ""))


def acknowledge(draft: Draft) -> Iterator[str]:
    """The character's greeting in a new chat, and what the message has told of the reader."""
    say, intent, memory = draft.say, draft.scene.intent, draft.scene.memory
    if intent.act is Act.TALK and (intent.name or intent.remark is Remark.GREETING):
        yield from _greet(draft)
    else:
        yield _own_greeting(draft)
        if intent.name:
            yield say("welcome_back" if memory.is_returning else "welcome", name=echo(intent.name))
    if intent.likes:
        yield say("liked", topics=say.all_of(intent.likes))
    if intent.dislikes:
        yield say("disliked", topics=say.all_of(intent.dislikes))


def recall(draft: Draft) -> None:
    say, memory, interests = draft.say, draft.scene.memory, draft.scene.interests
    kinds = {
        "kept_likes": [one.topic for one in interests if one.weight > 0 and one.learnt_from == "said"],
        "kept_guesses": [one.topic for one in interests if one.weight > 0 and one.learnt_from != "said"],
        "kept_dislikes": [one.topic for one in interests if one.weight < 0],
    }
    lines = [say("kept_name", name=echo(memory.name))] if memory.name else []
    lines += [say(phrase, topics=say.all_of(topics)) for phrase, topics in kinds.items() if topics]
    if memory.said:
        latest = say("comma").join(say("quoted", words=echo(words)) for words in memory.said[-SHOWN_MESSAGES:])
        lines.append(say("kept_messages", days=KEPT_DAYS, latest=latest))
    if not lines:
        draft.add(say("kept_nothing"))
        return
    draft.add("\n".join([say("kept"), *(f"- {line}" for line in lines)]))
    draft.add(say("how_to_erase", topic=echo(interests[0].topic)) if interests else say("how_to_erase_all"))


def forget(draft: Draft) -> None:
    topic = draft.scene.intent.topic
    draft.add(draft.say("forgot_topic", topic=echo(topic)) if topic else draft.say("forgot_all"))


def _own_greeting(draft: Draft) -> str:
    return "" if draft.scene.history else draft.scene.persona.greeting.get(draft.scene.intent.language, "")


def _greet(draft: Draft) -> Iterator[str]:
    say, scene, own = draft.say, draft.scene, _own_greeting(draft)
    name = scene.intent.name or scene.memory.name
    yield own
    if name:
        phrase = "welcome_back" if scene.memory.is_returning else "welcome" if scene.intent.name else "hello_to"
        yield say(phrase, name=echo(name))
    elif not own:
        yield say("hello")
    if scene.memory.is_returning:
        yield from _recollect(draft)
    elif not scene.history and not own:
        yield say("introduction", host=echo(scene.persona.name))


def _recollect(draft: Draft) -> Iterator[str]:
    """What the reader likes, and the latest thing that they have told about themselves."""
    scene, say = draft.scene, draft.say
    liked = [one for one in scene.interests if one.weight > 0]
    if topics := [one.topic for one in liked if one.learnt_from != "read" and one.topic not in scene.intent.likes][:2]:
        yield say("you_like", topics=say.all_of(topics))
    in_this_chat = {exchange.message for exchange in scene.history}
    for words in reversed(scene.memory.said[-RECALLED_MESSAGES:]):
        if words not in in_this_chat and len(words.encode()) >= SHORTEST_RECALLED and _is_a_remark(draft, words):
            yield say("you_said", words=echo(words).rstrip(".。"))
            break


def _is_a_remark(draft: Draft, words: str) -> bool:
    meant = understand(words, [], BUILT_IN, draft.scene.now.date())
    is_noted = meant.name or meant.likes or meant.dislikes
    return meant.act is Act.TALK and meant.remark is Remark.OTHER and not is_noted


def _is_of_weather(draft: Draft) -> bool:
    return any(subject.is_weather for subject in subjects_of(subject_in(draft.scene.message) or ""))


def _story(draft: Draft) -> str:
    """One that has not been mentioned. A new interest gets one on that, or none."""
    say, listing = draft.say, stories_for(draft.scene)
    if not listing.entries or (draft.scene.intent.likes and not listing.topic):
        return ""
    _, (report, *_), interest = listing.entries[0]
    bridge = "story_on_topic" if listing.topic else "story_for_interest" if interest else "story"
    day = report.day_in(draft.scene.zone) or say.today
    dated = say("aside", words=say.day(day)) if (say.today - day).days > RECENT_DAYS else ""
    words = draft.quote(report, lead(report, *LENGTH), titled=True)
    return say(bridge, topic=echo(interest or ""), words=words) + dated
