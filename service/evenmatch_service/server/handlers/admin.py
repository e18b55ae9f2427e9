"""The handlers of the AdminService."""

from __future__ import annotations

import asyncio
import zlib
from collections.abc import AsyncIterator, Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from gzip import GzipFile
from io import BytesIO
from itertools import starmap
from tempfile import TemporaryFile

from evenmatch.v1 import admin_pb2 as pb
from evenmatch_service.engine.admin import exporting
from evenmatch_service.engine.engine import Engine
from evenmatch_service.engine.play.players import PlayerName
from evenmatch_service.engine.play.populations import PopulationName
from evenmatch_service.errors import Reason, RefusalError
from evenmatch_service.evolution.population import Population
from evenmatch_service.game.parsing import MAX_JSON_BYTES, GameFileError
from evenmatch_service.records.games import Revision, Settings
from evenmatch_service.server.access.grants import Grant, Role
from evenmatch_service.server.handlers.contents import content_message
from evenmatch_service.server.handlers.messages import (
    capped,
    optional,
    timestamp,
)
from evenmatch_service.server.handlers.players import player_summary
from evenmatch_service.server.handlers.preview import preview_message, sample_messages
from evenmatch_service.store.contract import Key

_CHUNK_BYTES = 1 << 19
_SUMMARIES_AT_ONCE = 25


@dataclass
class AdminHandlers:
    service = pb.DESCRIPTOR.services_by_name["AdminService"]

    engine: Engine

    async def put_game(self, request: pb.PutGameRequest, grant: Grant) -> pb.PutGameResponse:
        edited = await self.engine.editing.put(
            request.text.encode(),
            await self._files(request),
            request.base_revision if request.HasField("base_revision") else None,
        )
        summary = game_summary(edited.game, edited.settings)
        return pb.PutGameResponse(summary=summary, warnings=edited.warnings)

    async def check_game(self, request: pb.CheckGameRequest, grant: Grant) -> pb.CheckGameResponse:
        files = await self._files(request)
        base_revision = request.base_revision if request.HasField("base_revision") else None
        try:
            old, new, warnings = await self.engine.editing.check(
                request.text.encode(), files, base_revision
            )
        except GameFileError as error:
            placed = await asyncio.to_thread(error.placed_in, request.text)
            return pb.CheckGameResponse(mistakes=[pb.Mistake(line=n, message=m) for n, m in placed])
        preview = await self.engine.previewing.preview(old, new) if request.simulate else None
        return pb.CheckGameResponse(
            game=new.game.name,
            warnings=warnings,
            samples=await asyncio.to_thread(sample_messages, new.game, request.seed),
            preview=preview_message(preview) if preview else None,
        )

    async def _files(self, request: pb.PutGameRequest | pb.CheckGameRequest) -> dict[str, bytes]:
        sent = await asyncio.to_thread(_unpacked, request.files)
        if not request.HasField("files_from"):
            return sent
        catalogue, named = self.engine.catalogue, request.files_from
        _, revision = await catalogue.revision(named.game, named.revision)
        return (await catalogue.source(named.game, revision)).files | sent

    async def get_game(self, request: pb.GetGameRequest, grant: Grant) -> pb.GetGameResponse:
        settings, revision = await self.engine.catalogue.revision(request.game, request.revision)
        source = await self.engine.catalogue.source(request.game, revision)
        return pb.GetGameResponse(
            summary=game_summary(request.game, settings, revision),
            text=source.text.decode(),
            files=[pb.NamedFile(name=n, text=text) for n, text in source.texts().items()],
        )

    async def list_games(self, request: pb.ListGamesRequest, grant: Grant) -> pb.ListGamesResponse:
        games = (await self.engine.catalogue.all_settings()).items()
        return pb.ListGamesResponse(
            games=[
                game_summary(name, settings) for name, settings in games if grant.game in ("", name)
            ],
            is_admin=grant.role is Role.ADMIN,
        )

    async def switch_game(
        self, request: pb.SwitchGameRequest, grant: Grant
    ) -> pb.SwitchGameResponse:
        if not request.HasField("use_defaults"):
            raise RefusalError(Reason.FIELD_REQUIRED, "use_defaults is required")
        settings = await self.engine.catalogue.switch(request.game, request.use_defaults)
        return pb.SwitchGameResponse(summary=game_summary(request.game, settings))

    async def accept_loss(
        self, request: pb.AcceptLossRequest, grant: Grant
    ) -> pb.AcceptLossResponse:
        settings = await self.engine.catalogue.accept_loss(request.game)
        return pb.AcceptLossResponse(summary=game_summary(request.game, settings))

    async def list_populations(
        self, request: pb.ListPopulationsRequest, grant: Grant
    ) -> pb.ListPopulationsResponse:
        found, token = await self.engine.controls.list_populations(
            request.game, request.species, request.page_size, request.page_token
        )
        return pb.ListPopulationsResponse(
            populations=starmap(_population, found), next_page_token=token
        )

    async def freeze_population(
        self, request: pb.FreezePopulationRequest, grant: Grant
    ) -> pb.FreezePopulationResponse:
        name = PopulationName(request.game, request.species, request.population)
        frozen = request.frozen or not request.HasField("frozen")
        population = await self.engine.controls.freeze_population(name, frozen)
        return pb.FreezePopulationResponse(summary=_population(name.key, population))

    async def reset_population(
        self, request: pb.ResetPopulationRequest, grant: Grant
    ) -> pb.ResetPopulationResponse:
        name = PopulationName(request.game, request.species, request.population)
        return pb.ResetPopulationResponse(existed=await self.engine.controls.reset_population(name))

    async def list_players(
        self, request: pb.ListPlayersRequest, grant: Grant
    ) -> pb.ListPlayersResponse:
        found, token = await self.engine.controls.list_players(
            request.game, request.page_size, request.page_token
        )
        page = pb.ListPlayersResponse(next_page_token=token)
        for place, (key, player) in enumerate(found, 1):
            name = PlayerName(key.game, key.owner)
            page.players.append(await player_summary(self.engine, name, player))
            if not place % _SUMMARIES_AT_ONCE:
                await asyncio.sleep(0)  # Lets players' calls through.
        return page

    async def get_player(self, request: pb.GetPlayerRequest, grant: Grant) -> pb.GetPlayerResponse:
        name = PlayerName(request.game, request.player)
        player = await self.engine.controls.player(name)
        return pb.GetPlayerResponse(summary=await player_summary(self.engine, name, player))

    async def freeze_player(
        self, request: pb.FreezePlayerRequest, grant: Grant
    ) -> pb.FreezePlayerResponse:
        name = PlayerName(request.game, request.player)
        frozen = request.frozen or not request.HasField("frozen")
        player = await self.engine.controls.freeze_player(name, frozen)
        return pb.FreezePlayerResponse(summary=await player_summary(self.engine, name, player))

    async def pin_player(self, request: pb.PinPlayerRequest, grant: Grant) -> pb.PinPlayerResponse:
        name = PlayerName(request.game, request.player)
        levels = optional(request, "opponent_level"), optional(request, "ally_level")
        player = await self.engine.controls.pin_player(name, *levels)
        return pb.PinPlayerResponse(summary=await player_summary(self.engine, name, player))

    async def reset_player(
        self, request: pb.ResetPlayerRequest, grant: Grant
    ) -> pb.ResetPlayerResponse:
        name = PlayerName(request.game, request.player)
        return pb.ResetPlayerResponse(existed=await self.engine.controls.reset_player(name))

    async def delete_player(
        self, request: pb.DeletePlayerRequest, grant: Grant
    ) -> pb.DeletePlayerResponse:
        name = PlayerName(request.game, request.player)
        return pb.DeletePlayerResponse(record_count=await self.engine.controls.delete_player(name))

    async def list_contents(
        self, request: pb.ListContentsRequest, grant: Grant
    ) -> pb.ListContentsResponse:
        found, token = await self.engine.contents.page(
            request.game, request.page_size, request.page_token
        )
        return pb.ListContentsResponse(
            contents=starmap(content_message, found.items()), next_page_token=token
        )

    async def get_content(
        self, request: pb.GetContentRequest, grant: Grant
    ) -> pb.GetContentResponse:
        summary = await self.engine.contents.get(request.game, request.content)
        return pb.GetContentResponse(summary=content_message(request.content, summary))

    async def reset_content(
        self, request: pb.ResetContentRequest, grant: Grant
    ) -> pb.ResetContentResponse:
        existed = await self.engine.contents.reset(request.game, request.content)
        return pb.ResetContentResponse(existed=existed)

    async def export_game(
        self, request: pb.ExportGameRequest, grant: Grant
    ) -> AsyncIterator[pb.ExportGameResponse]:
        await self.engine.catalogue.refresh()  # So that a loss just now is noticed.
        await self.engine.insight.flush()
        await exporting.count_export(self.engine.records, request.game)
        async for data in exporting.export_game(self.engine.store, request.game):
            for start in range(0, len(data), _CHUNK_BYTES):
                yield pb.ExportGameResponse(chunk=data[start : start + _CHUNK_BYTES])

    async def import_game(
        self, requests: AsyncIterator[pb.ImportGameRequest], grant: Grant
    ) -> pb.ImportGameResponse:
        first = None
        with ExitStack() as stack:
            spool = stack.enter_context(TemporaryFile())
            async for request in requests:
                first = first or request
                await asyncio.to_thread(spool.write, request.chunk)
            stack.pop_all()
        await self.engine.catalogue.refresh()  # So that a loss just now is noticed.
        first = first or pb.ImportGameRequest()
        imported = await self.engine.importing.run(spool, first.replace, first.restore)
        await self.engine.catalogue.spread()
        return pb.ImportGameResponse(
            game=imported.game,
            record_count=capped(imported.record_count),
            is_served=self.engine.games.find(imported.game) is not None,
            warnings=imported.warnings,
        )


def _unpacked(files: Iterable[pb.NamedFile]) -> dict[str, bytes]:
    unpacked, room = {}, MAX_JSON_BYTES
    for index, file in enumerate(files):
        field = f"files[{index}].gzip"
        if file.gzip and file.text:
            raise RefusalError(Reason.FIELD_INVALID, f"{field} must not be given beside text")
        try:
            data = GzipFile(fileobj=BytesIO(file.gzip)).read(room + 1)
        except (OSError, EOFError, zlib.error):
            raise RefusalError(Reason.FIELD_INVALID, f"{field} must be a whole gzip file") from None
        if (room := room - len(data)) < 0:
            message = f"{field} unpacks past the limit of {MAX_JSON_BYTES:,} bytes for one call"
            raise RefusalError(Reason.LIMIT_EXCEEDED, message)
        unpacked[file.name] = data or file.text.encode()
    return unpacked


def game_summary(name: str, settings: Settings, revision: Revision | None = None) -> pb.GameSummary:
    revision = revision or settings.revisions[-1]
    return pb.GameSummary(
        game=name,
        revision=revision.number,
        origin=pb.Origin.ValueType(revision.origin),
        create_time=timestamp(revision.created_at),
        use_defaults=settings.use_defaults,
        loss_time=timestamp(settings.lost_at or 0),
    )


def _population(key: Key, population: Population | None) -> pb.PopulationSummary:
    if population is None:
        return pb.PopulationSummary(population=key.owner, species=key.name, unreadable=True)
    return pb.PopulationSummary(
        population=key.owner,
        species=key.name,
        open_count=len(population.open_agents),
        scored_count=capped(population.scored_count),
        frozen=population.frozen,
        active_time=timestamp(population.active_at),
    )
