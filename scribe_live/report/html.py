"""The report as one HTML file, which has no script and loads nothing."""

import jinja2

from scribe_live.evaluation.metrics import METRICS
from scribe_live.report import charts, tables
from scribe_live.report.build import Report
from scribe_live.tokenizer.tokens import CATEGORIES


def html(report: Report) -> bytes:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("scribe_live.report", "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["percent"] = "{:.1%}".format
    page = environment.get_template("page.html")
    names = {"wording": tables, "charts": charts, "metrics": METRICS, "categories": CATEGORIES}
    return page.render(report=report, **names).encode()
