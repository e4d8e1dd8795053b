"""What a message asks for, by rule and with no model.

All that is not the request is taken out first: a mode's cue, a wish for a language, courtesies, the reader's name and
tastes, and remarks. If nothing is left, the message is small talk.
"""

import re
from datetime import date

from answers.builtin.periods import read_period
from answers.builtin.wording import WORD, whole
from answers.chat.rules.acts import Fields, Request, read_request
from answers.chat.rules.reader import take_name, take_tastes, topics_in
from answers.chat.rules.wording import Words, bare, caught, language_in, tidied, words_for
from schemas.assistant import Mode
from schemas.chat import Act, Exchange, Intent, Remark

LONGEST_READ = 4000  # characters
SENTENCE_END = re.compile(r"(?<=[!?。])|(?<=\w{4}\.) |(?<=\.,) ")


def understand(message: str, history: list[Exchange], modes: dict[str, Mode], today: date) -> Intent:
    mode, text = _take_mode(tidied(message[:LONGEST_READ]), modes)
    language = language_in(text, history[-1].intent.language if history else None)
    words = words_for(language)
    wished, text = _take_language(text, words)
    remark = Remark(words.kind("remarks", text) or Remark.OTHER)
    name, text = take_name(_without_courtesies(text, words), words)
    known = {"language": wished or language, "question": message[:LONGEST_READ], "remark": remark, "name": name}
    if fields := _on_memory(bare(text), words):
        return Intent(**known | fields)
    likes, dislikes, text = take_tastes(bare(text), words)
    request = Request(_request_in(_without_courtesies(text, words), words), words, history, today)
    if (mode or wished) and history and not (name or likes or dislikes) and _is_only_manner(request):
        fields = {"act": Act.REWORK, "mode": "detailed", "form": words.kind("forms", text) or message.strip()}
    elif request.text:
        fields = {"question": request.text} | read_request(request)
    else:
        fields = _talk(text, likes, words, today)
    return Intent(**known | fields | ({"mode": mode} if mode else {}), likes=likes, dislikes=dislikes)


def _is_only_manner(request: Request) -> bool:
    """Whether nothing new is asked for, so that a mode or a language is meant for the last answer."""
    is_cued = any(map(request.has, ("news", "place", "onward")))
    return not (is_cued or request.period[0] or request.beyond("reworking", "pointing"))


def _take_mode(text: str, modes: dict[str, Mode]) -> tuple[str | None, str]:
    for name, mode in modes.items():
        cues = [rf"(?<!\S)/{re.escape(name)}", *(re.escape(cue) for cue in map(tidied, mode.cues) if cue)]
        rest, count = whole("|".join(cues)).subn(" ", text)
        if count:
            return name, bare(rest)
    return None, text


def _take_language(text: str, words: Words) -> tuple[str | None, str]:
    if found := words["in_language"].search(text):
        return words.kind("languages", found[0]), bare(text.replace(found[0], " "))
    return None, text


def _without_courtesies(text: str, words: Words) -> str:
    """Twice, since the second of "hi how are you" starts a clause only when the first is gone."""
    for _ in range(2):
        text = words["courtesy"].sub(", ", text)
    return bare(words.without(text, "loose_end"))


def _on_memory(text: str, words: Words) -> Fields | None:
    """Forgetting erases data, so only a clause that is a plain order does it."""
    is_meant = not words.has("supposing", text)
    if is_meant and words.has("forget_all", text):
        return {"act": Act.FORGET, "mode": "chatty"}
    if is_meant and (found := words["forget"].search(text)) and (topics := topics_in(caught(found), words)):
        return {"act": Act.FORGET, "mode": "chatty", "topic": ", ".join(topics)}
    return {"act": Act.RECALL, "mode": "chatty"} if words.has("recall", text) else None


def _request_in(text: str, words: Words) -> str:
    """The sentences that are no remarks. One such as "I'm tired, what's new?" counts from where the request opens."""
    kept = []
    for sentence in map(bare, SENTENCE_END.split(text)):
        opening = words["opener"].search(sentence)
        if opening and _is_remark(sentence[: opening.start()], words):
            sentence = sentence[opening.start() :]
        if re.search(r"\w", sentence) and not _is_remark(sentence, words):
            kept.append(sentence)
    request = " ".join(kept)
    leans_on_remarks = words.has("something", request) and len(WORD.findall(text)) > 2 * len(WORD.findall(request))
    return text if leans_on_remarks else request


def _is_remark(sentence: str, words: Words) -> bool:
    if words.has("chat", sentence):
        return True
    if words.has("asking", sentence) or words.has("wanting", sentence) or words.has("entry", sentence):
        return False
    return words.has("personal", sentence) or (words.has("mood", sentence) and not words.has("news", sentence))


def _talk(text: str, likes: list[str], words: Words, today: date) -> Fields:
    _, undated = read_period(_without_courtesies(text, words), words.wording, today)
    return {"act": Act.TALK, "mode": "chatty", "topic": words.topic(" ".join([*likes, undated]))}
