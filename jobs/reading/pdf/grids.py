"""Tables that are drawn with rules."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from more_itertools import split_when

from jobs.reading.pdf.leaves import Area, Token

SLACK = 3.0
NARROWEST_COLUMN = 8.0
MOST_RULES = 600  # a page with more is a drawing


class Rule(NamedTuple):
    at: float
    start: float
    end: float

    def spans(self, place: float) -> bool:
        return self.start - SLACK <= place <= self.end + SLACK

    def meets(self, crossing: "Rule") -> bool:
        return self.spans(crossing.at) and crossing.spans(self.at)


@dataclass(slots=True, eq=False)
class Grid(Area):
    across: list[Rule]
    down: list[Rule]

    def cells(self, tokens: Iterable[Token]) -> dict[float, dict[tuple[float, float], list[Token]]]:
        """By the top of the row, then by the cell's left and right. A merged cell is in its first row."""
        rows: dict[float, dict[tuple[float, float], list[Token]]] = defaultdict(lambda: defaultdict(list))
        for token in tokens:
            x, y = token.centre, token.level
            walls = [rule.at for rule in self.down if rule.start - 1 <= y <= rule.end + 1]
            left = max([wall for wall in walls if wall <= x], default=self.left)
            right = min([wall for wall in walls if wall > x], default=self.right)
            above = (rule.at for rule in reversed(self.across) if rule.at <= y and _closes(rule, left, right))
            rows[next(above, self.top)][left, right].append(token)
        return rows

    @property
    def columns(self) -> list[float]:
        walls = sorted({self.left, *(rule.at for rule in self.down if rule.at < self.right - NARROWEST_COLUMN)})
        return [close[-1] for close in split_when(walls, lambda one, other: other - one > NARROWEST_COLUMN)]


def grids(rules: list[Area]) -> list[Grid]:
    """The smallest first, so that a table inside a frame keeps its own words."""
    across = _whole(Rule((r.top + r.bottom) / 2, r.left, r.right) for r in rules if r.width > r.height)
    down = _whole(Rule(r.centre, r.top, r.bottom) for r in rules if r.width <= r.height)
    if len(across) + len(down) > MOST_RULES:
        return []
    found = [grid for grid in _connected(across, down) if len(grid.columns) > 1 and len(grid.across) > 1]
    return sorted(found, key=lambda grid: grid.width * grid.height)


def _whole(pieces: Iterable[Rule]) -> list[Rule]:
    """Most programs draw each side of each cell by itself."""
    rules: list[Rule] = []
    for aligned in split_when(sorted(pieces), lambda one, other: other.at - one.at > SLACK / 2):
        at = aligned[0].at
        for _, start, end in sorted(aligned, key=lambda piece: piece.start):
            if rules and rules[-1].at == at and start <= rules[-1].end + SLACK:
                rules[-1] = rules[-1]._replace(end=max(end, rules[-1].end))
            else:
                rules.append(Rule(at, start, end))
    return [rule for rule in rules if rule.end - rule.start > NARROWEST_COLUMN]


def _connected(across: list[Rule], down: list[Rule]) -> Iterator[Grid]:
    groups: list[tuple[set[Rule], list[Rule]]] = []
    for wall in down:
        floors, walls = {rule for rule in across if rule.meets(wall)}, [wall]
        for group in [group for group in groups if group[0] & floors]:
            groups.remove(group)
            floors, walls = floors | group[0], walls + group[1]
        groups.append((floors, walls))
    for floors, walls in groups:
        if floors:
            left, right = min(rule.start for rule in floors), max(rule.end for rule in floors)
            top, bottom = min(rule.start for rule in walls), max(rule.end for rule in walls)
            yield Grid(left, top, right, bottom, sorted(floors), sorted(walls))


def _closes(rule: Rule, left: float, right: float) -> bool:
    """An underline does not reach the walls."""
    return rule.spans(left) and rule.spans(right)
