"""The messages that show contents, one at a time and as a campaign."""

from __future__ import annotations

import asyncio
from collections.abc import Iterable
from itertools import accumulate

from evenmatch.v1 import admin_pb2 as pb
from evenmatch.v1 import insight_pb2
from evenmatch_service.director.content import Tally
from evenmatch_service.engine import limits
from evenmatch_service.engine.admin.contents import Contents, ContentSummary
from evenmatch_service.engine.admin.listing import checked_page_size
from evenmatch_service.engine.campaign.campaign import Campaign, Order
from evenmatch_service.engine.campaign.figures import Figures, Flag
from evenmatch_service.errors import Reason, RefusalError
from evenmatch_service.records.campaign import BUCKET_COUNT
from evenmatch_service.server.handlers.messages import capped, timestamp

LATEST_COUNT = 200
_SURE_RESULTS = {
    None: pb.SURE_RESULT_UNSPECIFIED,
    True: pb.SURE_RESULT_WIN,
    False: pb.SURE_RESULT_LOSS,
}


def content_message(name: str, summary: ContentSummary | None) -> pb.ContentSummary:
    if summary is None:
        return pb.ContentSummary(content=name, unreadable=True)
    extra_level, extra_level_sd = summary.extra or (None, None)
    return pb.ContentSummary(
        content=name,
        tries=_tries(summary.figures.tries),
        first_tries=_tries(summary.figures.first_tries),
        extra_level=extra_level,
        extra_level_sd=extra_level_sd,
        sure_result=_SURE_RESULTS[summary.sure_result],
        active_time=timestamp(summary.active_at),
        of_anonymous_players=summary.is_anonymous,
        in_starting_knowledge=summary.in_starting_knowledge,
        target_win_rate=summary.target_win_rate,
        play=_play(summary.figures),
        change_time=timestamp(summary.changed_at),
        got_harder=summary.got_harder,
        reset_time=timestamp(summary.reset_at),
    )


async def campaign_message(
    contents: Contents, request: insight_pb2.GetCampaignRequest
) -> insight_pb2.GetCampaignResponse:
    page_size = checked_page_size(request.page_size)
    limits.check_id("search", request.search, required=False)
    limits.check_id("content", request.content, required=False)
    if request.skip < 0:
        raise RefusalError(Reason.FIELD_INVALID, f"skip must be 0 or more, got {request.skip}")
    if int(request.order) not in list(Order):
        message = f"order must be a ContentOrder, got {request.order}"
        raise RefusalError(Reason.FIELD_INVALID, message)
    campaign = await contents.campaigns.read(request.game)
    # In threads, so that players' calls get their turns.
    found = await asyncio.to_thread(campaign.find, request.search, Order(request.order))
    if request.content:
        found = [name for name in found if name == request.content]
    answer = await asyncio.to_thread(_outline, campaign)
    answer.found_count = len(found)
    page = await contents.in_campaign(campaign, found[request.skip : request.skip + page_size])
    places = {name: place for place, name in enumerate(campaign.names, 1) if name in page}
    for name, summary in page.items():
        flags = [_flag(each) for each in campaign.flags.get(name, ())]
        answer.contents.add(place=places[name], summary=content_message(name, summary), flags=flags)
    return answer


async def overview_message(contents: Contents, game: str) -> insight_pb2.DirectorInsight:
    """With only what it says of contents."""
    campaign = await contents.campaigns.read(game)
    flags = await asyncio.to_thread(lambda: campaign.flags)
    by_flag = {flag: [name for name, own in flags.items() if flag in own] for flag in Flag}
    examples = {flag: names[0] for flag, names in by_flag.items() if names}
    latest = campaign.played_last(LATEST_COUNT)
    summaries = await contents.in_campaign(campaign, [*latest, *examples.values()])
    return insight_pb2.DirectorInsight(
        contents=[
            _insight(name, each, flags.get(name, ()))
            for name in latest
            if (each := summaries[name])
        ],
        flagged=[
            insight_pb2.FlaggedContents(
                flag=_flag(flag),
                content_count=len(by_flag[flag]),
                example=content_message(name, summaries[name]),
            )
            for flag, name in examples.items()
        ],
    )


def _flag(flag: Flag) -> insight_pb2.ContentFlag.ValueType:
    return insight_pb2.ContentFlag.Value(f"CONTENT_FLAG_{flag.name}")


def _insight(
    name: str, summary: ContentSummary, flags: Iterable[Flag]
) -> insight_pb2.ContentInsight:
    (played, won), (extra_level, sd) = summary.figures.tries, summary.extra or (0.0, 1.0)
    return insight_pb2.ContentInsight(
        name=name,
        extra_level=extra_level,
        extra_level_sd=sd,
        encounter_count=capped(played),
        win_rate=won / played,
        flags=map(_flag, flags),
        target_win_rate=summary.target_win_rate,
    )


def _outline(campaign: Campaign) -> insight_pb2.GetCampaignResponse:
    places = accumulate((len(names) for names, _ in campaign.stretches), initial=1)
    return insight_pb2.GetCampaignResponse(
        content_count=len(campaign.names),
        flagged_count=len(campaign.flags),
        stretches=[
            _stretch(place, *each) for place, each in zip(places, campaign.stretches, strict=False)
        ],
        whole=_stretch(1, campaign.names, campaign.whole),
        unreadable_share=campaign.damaged_count / BUCKET_COUNT,
    )


def _stretch(first_place: int, names: list[str], figures: Figures) -> insight_pb2.Stretch:
    return insight_pb2.Stretch(
        first_place=first_place,
        content_count=len(names),
        first_content=names[0] if names else "",
        last_content=names[-1] if names else "",
        tries=_tries(figures.tries),
        first_tries=_tries(figures.first_tries),
        play=_play(figures),
    )


def _play(figures: Figures) -> pb.ContentPlay:
    first_count, until_won = figures.first_tries.played, figures.until_won
    return pb.ContentPlay(
        first_try_target=figures.first_targets / first_count if first_count else None,
        tries_to_win=until_won.played / until_won.won if until_won.won else None,
        helped_count=capped(figures.helped),
        party_count=capped(figures.in_parties),
        late_count=capped(figures.late),
        reached_count=capped(figures.reached),
        last_seen_count=capped(figures.last_count),
        left_count=capped(figures.left_count),
        authored_tries=_tries(figures.authored),
    )


def _tries(tally: Tally) -> pb.Tries:
    win_rate = tally.won / tally.played if tally.played else None
    return pb.Tries(count=capped(tally.played), win_rate=win_rate)
