"""The report as one HTML file, which loads nothing."""

from pathlib import Path

import jinja2

from schemas.quality import CheckReport


def write_page(report: CheckReport, home: Path) -> Path:
    template = jinja2.Template(Path(__file__).with_suffix(".html").read_text("utf-8"), autoescape=True)
    page = home / "reports" / "check.html"
    home.mkdir(0o700, parents=True, exist_ok=True)
    page.parent.mkdir(0o700, exist_ok=True)
    page.write_text(template.render(report=report), "utf-8", "replace")
    return page
