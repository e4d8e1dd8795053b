"""`kvarn chat`, and what it keeps about a person."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from uuid import UUID

import typer

from ops.cli.output import JsonFlag, print_json, report
from ops.cli.reaching import running_stack
from ops.cli.usage import in_a_folder, reading_arguments
from schemas.errors import NotFoundError

if TYPE_CHECKING:
    from answers.chat.memory import Reader
    from schemas.chat import Memory
    from store.pool import Pool

app = typer.Typer()


def _name(name: str | None) -> str | None:
    from schemas.chat import LONGEST_NAME

    if name is not None and not (name.strip() and len(name) <= LONGEST_NAME):
        raise typer.BadParameter(f"give a name of 1 to {LONGEST_NAME} characters")
    return name


def _zone(name: str | None) -> str | None:
    if name is None:
        return None
    from answers.news.periods import zone_named

    with reading_arguments():
        return str(zone_named(name) or "")


@app.command()
def chat(
    person: Annotated[str | None, typer.Option("--as", callback=_name, metavar="NAME", help="Who you are.")] = None,
    persona: Annotated[
        str | None, typer.Option(callback=_name, metavar="NAME", help="A character in the setting chat.personas.")
    ] = None,
    timezone: Annotated[
        str | None, typer.Option(callback=_zone, metavar="ZONE", help="Whose days are meant. [default: yours]")
    ] = None,
    earlier: Annotated[UUID | None, typer.Option("--continue", metavar="ID", help="An earlier chat.")] = None,
    xlsx: Annotated[
        Path | None, typer.Option(dir_okay=False, callback=in_a_folder, metavar="FILE", help="Its tables, for Excel.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Talk with a news assistant that has read your feeds. Each line of standard input is a message."""
    from ops.cli.answer_page import save_workbook
    from ops.cli.conversation import Conversation, answer_each, own_zone, talk
    from ops.cli.typed_lines import typed_lines

    conversation, is_done = Conversation(earlier, person, persona, timezone or own_zone()), True
    try:
        if sys.stdin.isatty() and not as_json:
            talk(conversation)
        else:
            is_done = answer_each(conversation, typed_lines(sys.stdin.buffer), quietly=as_json)
    finally:  # Ctrl-C loses no turn either
        if as_json:
            print_json(conversation.turns)
    is_saved = not xlsx or save_workbook(conversation.tables, xlsx)
    raise typer.Exit(0 if is_done and is_saved else 1)


@app.command()
def memory(
    name: Annotated[
        str | None, typer.Argument(callback=_name, metavar="[NAME]", help="With none, the people are listed.")
    ] = None,
    erase: Annotated[bool, typer.Option("--erase", help="Erase the person and all their chats.")] = False,
    topic: Annotated[str | None, typer.Option(metavar="WORDS", help="With --erase, only this interest.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Show or erase what the chat keeps about a person on this machine."""
    from answers.chat.memory import reader_of
    from schemas.access import OWNER
    from store.pool import Pool

    if (erase and not name) or (topic is not None and not (erase and topic.strip())):
        raise typer.BadParameter("erase with NAME --erase, or with NAME --erase --topic WORDS")
    reader = reader_of(OWNER, None)
    with Pool(running_stack().database_url) as pool:
        if name:
            kept = _erased(pool, reader, name, topic) if erase else _kept(pool, reader, name)
            report(kept, as_json, lambda: _page(kept) if kept.name else f"{name} is erased, with all their chats.")
        else:
            _list_people(pool, reader, as_json)


def _list_people(pool: "Pool", reader: "Reader", as_json: bool) -> None:
    from store.people import names

    with pool.connection() as connection:
        known = names(connection, reader.realm)
    report(known, as_json, lambda: "\n".join(known) or "Nobody has given a name in a chat.")


def _kept(pool: "Pool", reader: "Reader", name: str) -> "Memory":
    from answers.chat.memory import see

    if not (kept := see(pool, reader, name, None)).name:
        raise NotFoundError(f"Nothing is kept about {name}. `kvarn memory` lists the people.")
    return kept


def _erased(pool: "Pool", reader: "Reader", name: str, topic: str | None) -> "Memory":
    """What is left. A misspelt name or topic is an error, so that nobody takes it for erased."""
    from answers.chat.memory import forget, see

    before = _kept(pool, reader, name)
    forget(pool, reader, name, None, topic)
    left = see(pool, reader, name, None)
    if topic and len(left.interests) == len(before.interests):
        raise NotFoundError(f"--topic: {topic} is no interest of {name}. `kvarn memory NAME` lists them.")
    return left


def _page(kept: "Memory") -> str:
    from ops.cli.pages import table

    rows: list[list[object]] = [[one.topic, round(one.weight, 2), one.learnt_from] for one in kept.interests]
    interests = table(["interest", "weight", "learnt from"], rows) if rows else "No interests are known."
    said = "".join(f"\n  {' '.join(message.split())}" for message in kept.said)
    return "\n\n".join(filter(None, (kept.name, interests, said and f"Said lately:{said}")))
