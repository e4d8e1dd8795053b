"""The calls so far and their results, as messages that fit the model's window."""

import json
from dataclasses import dataclass, field
from itertools import count

from answers.agent.toolbox import Step
from answers.clipping import clipped
from jobs.llm.checked import inert
from jobs.llm.protocol import Messages

# Ever shorter forms of a result: the most characters in a text, and the most items in a list.
TRIMS = ((10_000, 200), (700, 40), (300, 15), (120, 6), (60, 2), (0, 0))
LEAST_ROOM = 800
HEAD_START = 2  # the latest round is trimmed that many forms later than the others
NEVER_CUT = ("cite", "id", "document_id", "debate_id", "columns", "totals")
TRIMMED = "Shortened to fit. look_up_source gives the whole text of an id."


@dataclass
class History:
    """`room` is in characters. Results are veiled before they are cut, so no part of a name is left bare."""

    room: int
    rounds: list[list[Step]] = field(default_factory=list)

    def as_tool_messages(self) -> Messages:
        messages: Messages = []
        results, numbers = iter(self._fitted()), count(1)
        for steps in self.rounds:
            # Mistral's template takes only ids of nine letters and digits.
            calls = [{"id": f"call{next(numbers):05}", "type": "function", "function": _call(step)} for step in steps]
            messages.append({"role": "assistant", "content": "", "tool_calls": calls})
            messages += ({"role": "tool", "tool_call_id": call["id"], "content": next(results)} for call in calls)
        return messages

    def as_text(self) -> str:
        """For a request with no tools, in which a chat template may not know what to do with a call."""
        pairs = zip(self._steps(), self._fitted(), strict=True)
        return "\n\n".join(f"You called {step.tool} {_json(step.arguments)}\nResult: {given}" for step, given in pairs)

    def shrink(self) -> bool:
        """False if it can get no shorter and still say anything."""
        before = sum(map(len, self._fitted()))
        self.room = max(before // 2, LEAST_ROOM)
        return sum(map(len, self._fitted())) < before

    def _steps(self) -> list[Step]:
        return [step for steps in self.rounds for step in steps]

    def _fitted(self) -> list[str]:
        """The oldest results give way first."""
        steps = self._steps()
        latest = len(steps) - sum(map(len, self.rounds[-1:]))
        results = [_trimmed(step, *TRIMS[0]) for step in steps]
        cuts = [(form, place) for form in range(1, len(TRIMS)) for place in range(len(steps))]
        for form, place in sorted(cuts, key=lambda cut: cut[0] + HEAD_START * (cut[1] >= latest)):
            if sum(map(len, results)) <= self.room:
                break
            results[place] = min(results[place], _trimmed(steps[place], *TRIMS[form]), key=len)
        return results


def _trimmed(step: Step, characters: int, items: int) -> str:
    def cut(value: object) -> object:
        if isinstance(value, dict):
            return {name: inner if name in NEVER_CUT else cut(inner) for name, inner in value.items()}
        if isinstance(value, list):
            return [list(map(cut, item)) if isinstance(item, list) else cut(item) for item in value[:items]]
        return clipped(value, characters) if isinstance(value, str) else value

    if not items:
        return _json({"trimmed": "Left out to make room."})
    shorter = {name: value if name in NEVER_CUT else cut(value) for name, value in step.result.items()}
    return _json(shorter if shorter == step.result else shorter | {"trimmed": TRIMMED})


def _call(step: Step) -> dict[str, str]:
    return {"name": step.tool, "arguments": _json(step.arguments)}


def _json(value: object) -> str:
    return inert(json.dumps(value, ensure_ascii=False, separators=(",", ":")))
