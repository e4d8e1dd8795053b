"""An XlsxWriter sheet that takes whole rows. It leans on the library's internals, in its constant-memory mode.

Cell by cell is much slower. And `set_row` would keep every height in memory, and stop a row from growing as the team
types. A height is needed, since not every program fits rows to their text on opening.
"""

import re
from collections.abc import Sequence

from xlsxwriter.format import Format
from xlsxwriter.utility import xl_col_to_name
from xlsxwriter.worksheet import Worksheet

from answers.matrix.rows import Value

LINE, MAX_HEIGHT = 15, 409  # points
NEEDS_ESCAPING = re.compile("[&<>_\x00-\x1f\ufffe\uffff]")


class RowSheet(Worksheet):  # type: ignore[misc]
    def lay_out(self, widths: Sequence[int], styles: Sequence[Format]) -> None:
        self.widths = widths
        self.letters = [xl_col_to_name(column) for column in range(len(widths))]
        self.style_numbers = [style._get_xf_index() for style in styles]
        for column, (width, style) in enumerate(zip(widths, styles, strict=True)):
            self.set_column(column, column, width, style)

    def put(self, number: int, row: Sequence[Value], styles: Sequence[Format] = ()) -> None:
        """Rows come in order. Without `styles` the cells take those of their columns."""
        numbers = [style._get_xf_index() for style in styles] or self.style_numbers
        cells, lines, name = [], 1, str(number + 1)
        for value, letter, style, width in zip(row, self.letters, numbers, self.widths, strict=False):
            if isinstance(value, int):
                cells.append(f'<c r="{letter}{name}" s="{style}"><v>{value}</v></c>')
            elif value:
                if len(value) > width or "\n" in value:
                    lines = max(lines, sum([len(line) // width + 1 for line in value.split("\n")]))
                text = f'<is><t xml:space="preserve">{self._escaped(value)}</t></is>'
                cells.append(f'<c r="{letter}{name}" s="{style}" t="inlineStr">{text}</c>')
        self._check_dimensions(number, 0)
        self._check_dimensions(number, len(self.widths) - 1)
        self.fh.write(f'<row r="{name}" ht="{min(LINE * lines, MAX_HEIGHT)}">{"".join(cells)}</row>')

    def _escaped(self, text: str) -> str:
        return self._escape_data(self._escape_control_characters(text)) if NEEDS_ESCAPING.search(text) else text
