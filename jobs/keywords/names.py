"""The names in an article, in a script that has capitals."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from jobs.keywords.lexicon import TITLE_WEIGHT, Lexicon
from jobs.summary.language import REMEMBERED_WORDS, Role

CAPITAL = f"[{''.join(filter(str.isupper, map(chr, range(0x530))))}]"
PART = (
    rf"(?:{CAPITAL}\.){{2,4}}|(?:{CAPITAL}|St|Mrs?|Ms|Dr|Sen|Rep|Gov|Gen)\.(?= {CAPITAL})"
    rf"|(?:(?:al|el)-|[ie](?={CAPITAL}))?{CAPITAL}\w*+(?:-\w++|[&'’]{CAPITAL}\w*+)*+"
)
LINKING = "of(?: the)?|v[ao]n(?: der?)?|de(?: la)?|da|af|bin|&|(?<=Council )on|(?:(?<=Center )|(?<=Centers ))for"
RUN = re.compile(rf"(?<![\w'’-])(?:{PART})(?: (?:(?:{LINKING}) )?(?:{PART})){{0,9}}(?=(?: (\w+))?)")
INSIDE_SENTENCE = re.compile(r"(?<=[\w,;)] )|(?<=[\w,;)] \()")
LOOSE_ENDS = re.compile(rf"^(?:(?:{LINKING})(?: |$))+|(?: (?:{LINKING}))+$|(?: \w\.)+$")
INITIAL = re.compile(r"(?<=\w) \w\.(?= )")
LONG_WORD = re.compile(r"(?<![\w'’-])[^\W\d_]{3,}")
MOST_WORDS = 6
SHORTEST_PART, LONGEST_ACRONYM = 3, 6


def find_names(title: str, text: str, lexicon: Lexicon) -> Counter[str]:
    """Each whole name with its mentions, among which are those of a surname alone."""
    in_title, in_text = list(RUN.finditer(title)), list(RUN.finditer(text))
    capitalised = not any(word.islower() and word not in lexicon.stop_words for word in LONG_WORD.findall(title))
    reader = NameReader(in_text if capitalised else in_text + in_title, lexicon)
    mentions = Counter(name for run in in_text for name in reader.read(run))
    for run in in_title:
        names = reader.read_capitalised(run, text) if capitalised else reader.read(run)
        mentions.update(dict.fromkeys(names, TITLE_WEIGHT))
    return _with_whole_names(mentions, lexicon)


class NameReader:
    """Reads runs of capitalised words. A word that has a capital inside a sentence is sure to be a name anywhere."""

    def __init__(self, runs: list[re.Match[str]], lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._inside = {run for run in runs if INSIDE_SENTENCE.match(run.string, run.start())}
        self._sure = {word for run in runs for word in run[0].split()[0 if run in self._inside else 1 :]}

    def read(self, run: re.Match[str]) -> list[str]:
        words = run[0] if run in self._inside or self._opens_with_name(run[0]) else run[0].partition(" ")[2]
        names = _names_in(words, self._lexicon)
        return [*names[:-1], self._ended(names[-1], run[1] or "")] if names else []

    def read_capitalised(self, run: re.Match[str], text: str) -> Iterator[str]:
        """Where Every Word Has A Capital, the text or the dictionary must say which of them are names."""
        words = (word if word in self._sure or _is_name(word, self._lexicon) else "|" for word in run[0].split())
        for part in " ".join(words).split("|"):
            for name in _names_in(part.strip(), self._lexicon):
                if name in text or not text or all(_is_name(word, self._lexicon) for word in name.split()[:3]):
                    yield self._ended(name, "")

    def _opens_with_name(self, run: str) -> bool:
        """A sentence begins with a capital anyway, so its first word needs another reason."""
        lexicon, (first, *rest) = self._lexicon, run.split()
        if lexicon.pattern("name").match(run) or _is_name(first, lexicon):
            return True
        if first.lower() in lexicon.stop_words:
            return False
        if first in self._sure or not (rest and lexicon.has_dictionary):
            return first in self._sure
        describes = lexicon.word(first.lower()).role is not Role.OTHER and not _is_name(rest[0], lexicon)
        return bool(lexicon.entry(first)) or describes or rest[0] == "of"

    def _ended(self, name: str, following: str) -> str:
        """With a last word in lower case, as in Lunds universitet and Röda havet, or else without its genitive."""
        lexicon, last = self._lexicon, name.rpartition(" ")[2]
        if lexicon.pattern("in_two_cases").fullmatch(f"{last} {following}") and lexicon.entry(last) != last:
            return f"{name} {following}"
        if not lexicon.pattern("genitive").fullmatch(last):
            return name
        if entry := lexicon.entry(last):
            return name[:-1] if entry == last[:-1] else name
        is_noun = following.islower() and lexicon.word(following).role is not Role.OTHER
        governs = (is_noun and following not in lexicon.stop_words) or following in lexicon.words("governed")
        is_bare_too = last[:-1] in self._sure or lexicon.entry(last[:-1])
        return name[:-1] if governs or is_bare_too else name


@lru_cache(REMEMBERED_WORDS)
def _is_name(word: str, lexicon: Lexicon) -> bool:
    """By its shape or by the dictionary, wherever it stands."""
    head = word.partition("-")[0]
    lower = head.lower()
    if not head[1:].islower():
        return len(head) > 1 and not (head.isupper() and len(head) > LONGEST_ACRONYM and lexicon.entry(lower))
    if not lexicon.has_dictionary or head.islower() or lower in lexicon.stop_words:
        return False
    if lexicon.entry(lower):
        return lower in lexicon.words("names") or bool(lexicon.entry(head) and lexicon.pattern("listed").match(head))
    return bool(lexicon.entry(head)) or not _is_compound(lower, lexicon)


def _is_compound(form: str, lexicon: Lexicon) -> bool:
    """A first part may have lost its last vowel or gained an s. One of ten letters is taken on trust."""
    for cut in range(SHORTEST_PART, min(len(form), 40) - SHORTEST_PART):
        first = form[:cut]
        stems = first, first + "a", first + "e", first.removesuffix("s")
        if lexicon.entry(form[cut:]) and (cut >= 10 or any(map(lexicon.entry, stems))):
            return True
    return False


@lru_cache(REMEMBERED_WORDS)
def _names_in(run: str, lexicon: Lexicon) -> tuple[str, ...]:
    """A title parts two names, as in Ohio Gov. Ann Lee, and belongs to neither."""
    parts = (INITIAL.sub("", LOOSE_ENDS.sub("", part.strip())) for part in lexicon.pattern("title").split(run))
    names = (name for part in parts for name in _person_and_place(part, lexicon))
    bare = (
        name if lexicon.pattern("name").fullmatch(name) else lexicon.pattern("affix").sub("", name) for name in names
    )
    return tuple(name for name in bare if _is_fit(name, lexicon))


def _person_and_place(name: str, lexicon: Lexicon) -> tuple[str, ...]:
    """Ann Lee of Ohio and Norges Ann Lee are two names each."""
    person, _, place = name.partition(" of ")
    if place and " " in person and _is_name(person.rpartition(" ")[2], lexicon):
        return person, place.removeprefix("the ")
    owner, _, person = name.partition(" ")
    is_owned = " " in person and lexicon.pattern("genitive").fullmatch(owner) and lexicon.entry(owner) == owner[:-1]
    return (owner[:-1], person) if is_owned else (name,)


def _is_fit(name: str, lexicon: Lexicon) -> bool:
    words = len(name.split())
    shouted = name.isupper() and (words > 2 or (len(name) > LONGEST_ACRONYM and lexicon.entry(name.lower())))
    plain = name.lower() in lexicon.stop_words and not name.isupper()
    return 0 < words <= MOST_WORDS and not (shouted or plain or lexicon.pattern("no_name").fullmatch(name))


def _with_whole_names(mentions: Counter[str], lexicon: Lexicon) -> Counter[str]:
    """News gives a name in full first. A surname that comes before any full name is someone else's."""
    whole, by_surname = Counter[str](), dict[str, str]()
    for name, count in mentions.items():
        whole[name if name.isupper() else by_surname.get(name, name)] += count
        if " " in name and " of " not in name and not lexicon.pattern("institution").search(name):
            by_surname.setdefault(name.rpartition(" ")[2], name)
    return whole
