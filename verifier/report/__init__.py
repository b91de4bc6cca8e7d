"""One self-contained HTML page that shows verdicts and their reasons."""

from verifier.report.page import Entry, explain, within_report_limit, write_report

__all__ = ["Entry", "explain", "within_report_limit", "write_report"]
