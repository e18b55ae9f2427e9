"""The table of calls that both transports serve, and what happens around every call."""

from __future__ import annotations

import logging
import re
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from evenmatch_service.api.errors import grpc_code
from evenmatch_service.api.handlers import DifficultyHandlers
from evenmatch_service.api.metrics import Metrics
from evenmatch_service.app.errors import Reason, RefusalError

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Method:
    service: str
    name: str
    request_type: type[Message]
    handler: Callable[[Message], Awaitable[Message]]
    metrics: Metrics

    @property
    def path(self) -> str:
        return f"/{self.service}/{self.name}"

    async def call(
        self, body: bytes, parse: Callable[[bytes, Message], None], transport: str
    ) -> Message:
        """Parses, answers and counts one call. Every failure is raised as a RefusalError."""
        started = time.perf_counter()
        request = self.request_type()
        code = "cancelled"
        try:
            parse(body, request)
            response = await self.handler(request)
            code = "ok"
            return response
        except RefusalError as refusal:
            code = grpc_code(refusal.reason).name.lower()
            raise
        except Exception as error:
            code = "internal"
            log.exception("%s failed", self.name)
            message = "the service failed; its log has the cause"
            raise RefusalError(Reason.INTERNAL, message) from error
        finally:
            game, species = getattr(request, "game", ""), getattr(request, "species", "")
            duration_s = time.perf_counter() - started
            self.metrics.called(game, species, self.name, transport, code, duration_s)


def methods_of(handlers: DifficultyHandlers, metrics: Metrics) -> list[Method]:
    """One for each call in the service's descriptor, so that none can be left without a handler."""
    return [
        Method(
            handlers.service.full_name,
            method.name,
            GetMessageClass(method.input_type),
            getattr(handlers, re.sub(r"\B(?=[A-Z])", "_", method.name).lower()),
            metrics,
        )
        for method in handlers.service.methods
    ]
