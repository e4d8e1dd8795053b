"""The news of a period, as a numbered list."""

from answers.chat.news.listing import Entry, Listing, stories_for
from answers.chat.news.quoting import lead
from answers.chat.replies.draft import Draft
from answers.chat.replies.forms import Piece, write
from answers.chat.replies.phrases import echo
from schemas.kinds import Kind

LENGTHS = {"brief": (1, 300), "detailed": (4, 800)}  # sentences and bytes of an entry, by mode
USUAL_LENGTH = (2, 360)


def digest(draft: Draft) -> None:
    if not draft.scene.grant.sees(Kind.ARTICLE):
        draft.add(draft.say("no_access"))
    elif (listing := stories_for(draft.scene)).entries:
        write_listing(draft, listing)
    else:
        draft.add(*_why_none(draft, listing))


def write_listing(draft: Draft, listing: Listing) -> None:
    say, form = draft.say, draft.scene.intent.form
    heading = "further" if listing.items[0].number > 1 else "heading"
    is_old = listing.last_day and heading == "heading"
    draft.add(say("nothing_recent") if is_old else "", _about(draft, heading, listing))
    write(draft, [_piece(draft, entry) for entry in listing.entries], form)
    if form != "script":
        left = say("one_left" if listing.left == 1 else "left", count=listing.left) if listing.left else ""
        is_first = not any(exchange.turn.items for exchange in draft.scene.history)
        draft.add(left, say("hint") if is_first and listing.entries[1:] else "")
    draft.items = listing.items


def _piece(draft: Draft, entry: Entry) -> Piece:
    spans = lead(entry.reports[0], *LENGTHS.get(draft.scene.intent.mode, USUAL_LENGTH))
    remark = draft.say("for_interest", topic=echo(entry.interest)) if entry.interest else ""
    return Piece(entry.item.number, entry.reports, spans, remark)


def _why_none(draft: Draft, listing: Listing) -> list[str]:
    say = draft.say
    if listing.is_empty_store:
        return [say("no_news_at_all")]
    if listing.last_day:
        return [_about(draft, "none", listing), say("last_day", day=say.day(listing.last_day))]
    is_exhausted = draft.scene.intent.goes_on and any(exchange.turn.items for exchange in draft.scene.history)
    return [_about(draft, "no_further" if is_exhausted else "none", listing)]


def _about(draft: Draft, phrase: str, listing: Listing) -> str:
    say = draft.say
    until = max(listing.since, min(listing.until, say.today))
    period = say("last_24_hours") if listing.is_last_24_hours else say.period(listing.since, until)
    return say(f"{phrase}_on" if listing.topic else phrase, period=period, topic=echo(listing.topic))
