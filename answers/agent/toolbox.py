"""Runs a model's tool calls. Private names are put back into the arguments, and hidden again in the results."""

import json
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from typing import Any

from answers import calculations, tools
from answers.clipping import clipped
from answers.guards import filters
from answers.guards.register import Register
from answers.resources import Resources
from answers.tools import sql
from answers.tools.results import Result
from jobs.privacy import Veil
from schemas.access import Grant
from schemas.answers import Finding
from schemas.calls import Misstep, MisstepKind, ToolCall
from schemas.errors import BadInputError, KvarnError, NotFoundError
from schemas.tables import Column, Table

CALCULATION = "calc_"
MOST_NAMED = 5
MOST_ROWS_ASKED = 100  # a number up to this, such as a limit, is the model's to choose
READ_BY_ID = ("fetch_debate", "fetch_documents", "look_up_source")
REPEATED = "You have made this call before, and this is what it gave. Use it, or try something else."


@dataclass(frozen=True)
class Step:
    """A call and its result, as the model may see them. There is a finding if the result is new."""

    tool: str
    arguments: dict[str, object]
    result: dict[str, Any]
    finding: Finding | None = None
    misstep: Misstep | None = None


class Toolbox:
    def __init__(self, resources: Resources, grant: Grant, register: Register, veil: Veil, question: str) -> None:
        self._resources, self._grant, self._register, self._veil = resources, grant, register, veil
        self._question = question
        self._memory: dict[str, Step] = {}
        self._tools, self._calculations = tools.tools_for(grant), calculations.calculations(resources.settings, grant)
        self.names = [*self._tools, *(CALCULATION + name for name in self._calculations)]

    @cached_property
    def offered(self) -> list[dict[str, Any]]:
        offered: list[dict[str, Any]] = [
            {"name": name, "description": tool.description, "parameters": tool.input_schema()}
            for name, tool in self._tools.items()
        ]
        for name, calculation in self._calculations.items():
            about: dict[str, Any] = {"description": f"{calculation.title}. {calculation.description}"}
            about |= {"parameters": calculation.input_schema()}
            offered.append({"name": CALCULATION + name} | self._veil.hide_value(about))
        return offered

    def use(self, call: ToolCall) -> Step:
        """A call that fails has a result too, which tells the model how to correct it."""
        name = call.name if call.name in self.names else "unknown"
        step = Step(name, self._veil.hide_value(call.arguments or {}), {})
        key = " ".join(json.dumps([name, step.arguments], sort_keys=True, ensure_ascii=False).split())
        if known := self._memory.get(key):
            repeated = Misstep(MisstepKind.REPEATED_SEARCH, key)
            return replace(step, result={"repeated": REPEATED} | known.result, misstep=repeated)
        try:
            result, found = self._run(name, self._arguments(call))
        except BadInputError as error:
            is_invented = isinstance(error, NotFoundError) and name in READ_BY_ID
            kind, cause = MisstepKind.INVENTED_ID if is_invented else MisstepKind.BROKEN_TOOL_CALL, str(error)
            return replace(step, result={"error": self._veil.hide(cause)}, misstep=Misstep(kind, f"{name}: {cause}"))
        except KvarnError:  # its message is for the operator
            return replace(step, result={"error": "This tool is out of order. Use another."})
        finding = self._finding(name, found, str(step.arguments.get("query", "")))
        self._memory[key] = replace(step, result=result, finding=finding)
        return self._memory[key]

    def hand_over(self, name: str, result: Result) -> Step:
        """What the server has looked up itself, as if the model had called for it."""
        return Step(name, {}, self._show(result), self._finding(name, _names_in(result)))

    def hand_over_table(self, table: Table) -> Step:
        return Step("table", {}, self._show_table(table), self._finding("table", [table.title]))

    def _finding(self, tool: str, found: list[str], query: str = "") -> Finding:
        named = [self._veil.hide(one) for one in list(dict.fromkeys(found))[:MOST_NAMED]]
        return Finding(tool=tool, query=clipped(query, 200), found=named)

    def _arguments(self, call: ToolCall) -> dict[str, object]:
        if call.arguments is None:
            raise BadInputError("The call cannot be read. Give a tool's name, and one short JSON object as arguments.")
        if call.name not in self.names:
            raise BadInputError(f"There is no such tool. Your tools are: {', '.join(self.names)}.")
        revealed: dict[str, object] = self._veil.reveal_value(call.arguments)
        if call.name == sql.SQL.name and revealed != call.arguments:  # SELECT reverse(...) would spell the name out
            raise BadInputError("A query may hold no label. Give the label to a search or a calculation instead.")
        return revealed

    def _run(self, name: str, arguments: dict[str, object]) -> tuple[dict[str, Any], list[str]]:
        """The veiled result, and what to call the things in it."""
        if name.startswith(CALCULATION):
            table = self._calculate(name.removeprefix(CALCULATION), arguments)
            return self._show_table(table), [table.title]
        result = tools.call(self._resources, self._grant, name, arguments)
        if isinstance(result, sql.Table):
            shown = self._show_table(_as_table(result, sql.Asked.model_validate(arguments).query))
            return shown | result.model_dump(include={"note"}, exclude_none=True), []
        return self._show(result), _names_in(result)

    def _calculate(self, name: str, arguments: dict[str, object]) -> Table:
        table = calculations.run(self._resources.settings, self._grant, name, arguments)
        for key, parameter in calculations.calculation(self._resources.settings, self._grant, name).parameters.items():
            value = table.filters.get(key)
            is_amount = isinstance(value, int | float | Decimal) and not -MOST_ROWS_ASKED <= value <= MOST_ROWS_ASKED
            is_free = (is_amount or isinstance(value, str)) and not parameter.choices and value != parameter.default
            if is_free and filters.is_invented(self._veil.hide(str(value)), self._question, self._register):
                raise BadInputError(f"{key} holds a figure, id or link that is not in the question or in any result.")
        return table

    def _show(self, result: Result) -> dict[str, Any]:
        numbers = {source.document_id: self._register.show(source) for source in result.sources()}

        def citable(fields: dict[str, Any]) -> dict[str, Any]:
            fields.pop("url", None)  # the server links the sources
            return {"cite": f"[{numbers[fields['document_id']]}]"} | fields if "document_id" in fields else fields

        shown: dict[str, Any] = self._veil.hide_value(json.loads(result.for_model(), object_hook=citable))
        return shown

    def _show_table(self, table: Table) -> dict[str, Any]:
        veiled = self._veil.hide_table(table)
        shown = veiled.model_dump(mode="json", exclude_defaults=True, exclude={"query", "calculation"})
        return {"cite": f"[T{self._register.show_table(table)}]"} | shown


def _names_in(result: Result) -> list[str]:
    return [named for source in result.sources() if (named := source.speaker or source.title)]


def _as_table(result: sql.Table, query: str) -> Table:
    return Table(
        title="SQL query",
        columns=[Column(name=name, title=name) for row in result.rows[:1] for name in row],
        rows=[list(row.values()) for row in result.rows],
        rows_left_out=(result.note or "").startswith("Only the first"),
        query=query,
    )
