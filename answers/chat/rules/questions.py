"""Makes a question that leans on the last one stand alone."""

from datetime import date

from answers.builtin.periods import read_period
from answers.builtin.wording import whole
from answers.chat.rules.wording import MARKS, Words, bare

MOST_OWN_WORDS = 2  # a question with more has a subject of its own, to which its pronouns point


def standalone(question: str, earlier: str, words: Words, today: date) -> str:
    """`earlier` is the last question, or the title of the last item."""
    if not earlier:
        return question
    _, undated = read_period(earlier, words.wording, today)
    who, topic = _who_and_what(undated, words)
    if words.has("follows", question) and not words.has("asking", part := words.without(question, "follows")):
        part = part.strip(f"{MARKS} ")
        if not words.telling(read_period(part, words.wording, today)[1]):
            return bare(words.data["dated"].format(question=undated.strip(f"{MARKS} "), period=part))
        if who and _is_someone(part, words):
            return earlier.replace(who, part, 1)
        if who and topic in earlier and topic:
            return earlier.replace(topic, words.without(part, "about"), 1)
        return f"{part} {topic}"
    own = words.telling(question)
    if len(own) > MOST_OWN_WORDS + bool(_who_and_what(question, words)[0]):
        return question
    filled = words["someone"].sub(lambda found: who or found[0], words.without(question, "and"), count=1)
    filled = words["something"].sub(lambda found: topic or found[0], filled, count=1)
    leans = not own or words.has("someone", question) or words.has("and", question)
    if filled == words.without(question, "and") and leans:
        return f"{filled} {topic}"
    return filled


def _who_and_what(question: str, words: Words) -> tuple[str, str]:
    for frame in words.wording.lists["frames"]:
        if (found := whole(frame).search(question)) and (who := found.groupdict().get("who")):
            rest = question.replace(found[0], " ").strip(f"{MARKS} ")
            return who, rest if words.has("spaced", rest) else words.topic(rest)
    return "", words.topic(question)


def _is_someone(part: str, words: Words) -> bool:
    parties = "|".join(words.wording.lists["parties"].values())
    is_named = not part.islower() and words.has("spaced", part)
    is_known = whole(parties).search(part) or words.wording.words("anyone") & set(part.lower().split())
    return not words.has("about", part) and bool(is_named or is_known)
