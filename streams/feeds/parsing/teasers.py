"""Whether an entry's text is only the way in to a longer article."""

import re

from streams.feeds.parsing.entries import Entry

# In UTF-8, so that Japanese, which says more with each character, is measured about as Swedish is.
LONGEST_SUMMARY, LONGEST_BLURB = 1000, 300
GOES_ON = re.compile(
    r"""(?: … | \.\.\. | read\ (?:more|on|the\ (?:rest|full\ \w+)) | continue\ reading | läs\ (?:mer|vidare|hela\ \w+)
          | fortsätt\ läsa | l[eæ]s\ mere? | lue\ lisää | weiterlesen | lire\ la\ suite | leer\ más | leia\ mais
          | читать\ далее | 続きを読む | 続きはこちら(?:から)? | 阅读全文
        ) [\s\])）.»→>›]*\Z""",
    re.IGNORECASE | re.VERBOSE,
)


def is_teaser(entry: Entry) -> bool:
    body = entry.content or entry.summary
    if not body or GOES_ON.search(body.words[-60:]):
        return True
    if not entry.title:  # a note, which is whole however short
        return False
    length = len(" ".join(body.words[: 10 * LONGEST_SUMMARY].split()).encode())
    if not entry.content:
        return length < LONGEST_SUMMARY
    if entry.summary:
        return length < LONGEST_SUMMARY and entry.summary.words == body.words
    return length < LONGEST_BLURB
