"""Commands that collect speeches and motions from the Riksdag."""

from datetime import date
from enum import StrEnum
from itertools import islice
from typing import TYPE_CHECKING, Annotated

import typer

from ops.cli.documents import end_with_counts
from ops.cli.output import JsonFlag, progress_line, report, say
from ops.cli.reaching import running_stack
from ops.cli.usage import reading_arguments
from schemas.kinds import Kind

if TYPE_CHECKING:
    from ops.riksdag import FollowReport
    from schemas.settings import Settings

app = typer.Typer()
riksdag_app = typer.Typer(
    help="Collect speeches and motions from the Riksdag.", no_args_is_help=True, rich_markup_mode=None
)
app.add_typer(riksdag_app, name="riksdag")

WAITING_SHOWN = 5


class RiksdagKind(StrEnum):
    SPEECH = Kind.SPEECH
    MOTION = Kind.MOTION


@riksdag_app.command()
def backfill(
    named: Annotated[
        list[str] | None, typer.Argument(metavar="[RIKSMÖTE...]", help="Such as 2022/23, or `all`.")
    ] = None,
    kind: Annotated[RiksdagKind | None, typer.Option(help="Only this kind.")] = None,
    wait: Annotated[bool, typer.Option("--wait", help="Return when the documents are searchable.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Download the archives of these riksmöten and send them. With none, list the archives."""
    from ops import riksdag

    kinds = [Kind(each) for each in RiksdagKind if kind in (each, None)]
    if not named:
        _list_archives(kinds, as_json)
        return
    years = None if "all" in map(str.lower, named) else set(map(_year, named))
    settings = _settings()
    with progress_line() as progress:
        result = riksdag.backfill(settings, kinds, years, wait, say, progress)
    end_with_counts(result, as_json, "There was nothing new to send.")


@riksdag_app.command()
def follow(
    since: Annotated[
        str | None, typer.Option(metavar="DAY", help="Fetch all that is missing from this day or riksmöte on.")
    ] = None,
    once: Annotated[bool, typer.Option("--once", help="Do one round, and leave following on or off.")] = False,
    stop: Annotated[bool, typer.Option("--stop", help="Turn following off.")] = False,
    status: Annotated[bool, typer.Option("--status", help="Only say how the last round went.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Fetch new and corrected speeches and motions now, and have the collector go on doing so."""
    from ops import riksdag

    if bool(since or once) + stop + status > 1:
        raise typer.BadParameter("--stop and --status go with no other option")
    if stop or status:
        state = (riksdag.stop_following if stop else riksdag.following_status)(running_stack())
    else:
        day, settings = _day(since) if since else None, _settings()
        with progress_line() as progress:
            state = riksdag.follow(settings, day, not once, say, progress)
    report(state, as_json, lambda: _followed(state))
    raise typer.Exit(1 if (state.problems or state.rejected) and not (stop or status) else 0)


def _settings() -> "Settings":
    """A stack that was started with another address must not send this command's requests there."""
    from schemas.settings import load_settings

    own, running = load_settings(), running_stack()
    named = {name: getattr(own, name) for name in own.model_fields_set & {"riksdag_url", "riksdag_rate"}}
    if any(getattr(running, name) != value for name, value in named.items()):
        say(f"This command keeps its own {' and '.join(sorted(named))} all the same. The collector has the stack's.")
    return running.replacing(named)


def _year(text: str) -> int:
    from streams.riksdag.years import parse_year

    with reading_arguments():
        return parse_year(text)


def _day(text: str) -> date:
    from streams.riksdag.years import FIRST_YEAR, earliest_day, today

    if "/" in text:
        return earliest_day(_year(text))
    try:
        day = date.fromisoformat(text)
    except ValueError:
        raise typer.BadParameter("--since takes a day such as 2022-10-01, or a riksmöte such as 2022/23") from None
    if not date(FIRST_YEAR[Kind.MOTION], 1, 1) <= day <= today():
        raise typer.BadParameter(f"--since is {day}: give a day between 1971 and today")
    return day


def _list_archives(kinds: list[Kind], as_json: bool) -> None:
    from ops.riksdag import archives_on_offer
    from schemas.settings import load_settings

    archives = archives_on_offer(load_settings(), kinds, say)
    rows = [{"name": each.name, "bytes": each.size, "built_at": each.built_at} for each in archives]
    lines = [each.name if each.size is None else f"{each.name:30}{each.size / 1e6:5.0f} MB" for each in archives]
    advice = "Nothing was fetched. `kvarn riksdag backfill 2022/23` loads one riksmöte, and `all` every archive."
    report(rows, as_json, lambda: "\n".join([*lines, "", advice]))


def _followed(state: "FollowReport") -> str:
    lines = ["Following is on: `kvarn riksdag follow --stop` ends it." if state.following else "Following is off."]
    lines += [f"Each {kind} from {day} on is collected." for kind, day in state.since.items()]
    if state.last_round:
        when = f"{state.last_round.astimezone():%Y-%m-%d %H:%M}"
        lines.append(f"The last round ended {when}: accepted {state.accepted:,}, rejected {state.rejected:,}.")
    else:
        lines.append("No round has ended yet.")
    lines += [f"Problem: {problem}" for problem in state.problems]
    if state.waiting:
        lines.append(f"Listed and still to fetch: {len(state.waiting):,}.")
        lines += [f"  {id}: {reason}" for id, reason in islice(state.waiting.items(), WAITING_SHOWN)]
    return "\n".join(lines)
