"""How the service's log is written: one line for each event, whatever users' text holds."""

from __future__ import annotations

import json
import logging
from datetime import UTC, datetime
from enum import StrEnum

from evenmatch_service.cli.terminal import printable


class LogFormat(StrEnum):
    JSON = "json"
    TEXT = "text"


class _Formatter(logging.Formatter):
    def __init__(self, log_format: LogFormat) -> None:
        super().__init__()
        self._is_json = log_format is LogFormat.JSON

    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        fields = getattr(record, "fields", {})
        trace = self.formatException(record.exc_info) if record.exc_info else ""
        if self._is_json:
            event = {"time": time, "level": record.levelname.lower(), "logger": record.name}
            event |= {"message": record.getMessage(), **fields}
            return json.dumps(event | ({"exception": trace} if trace else {}))
        message = printable(record.getMessage())
        pairs = "".join(f" {name}={json.dumps(value)}" for name, value in fields.items())
        return f"{time} {record.levelname} {message}{pairs}\n{trace}".rstrip()


def start_logging(log_format: LogFormat) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(log_format))
    logging.basicConfig(level=logging.INFO, handlers=[handler])
    logging.captureWarnings(True)
