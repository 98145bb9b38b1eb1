"""`doris-agent report`: what shoppers want, and how Doris serves them."""

from doris_agent.report.layout import Report
from doris_agent.report.tally import build_report

__all__ = ["Report", "build_report"]
