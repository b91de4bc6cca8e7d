"""Shows verdicts and their reasons: as pages, as a spreadsheet and as tables for the terminal."""

from verifier.report.entries import Entry, explain
from verifier.report.page import within_report_limit, write_report

__all__ = ["Entry", "explain", "within_report_limit", "write_report"]
