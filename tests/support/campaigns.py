"""Campaigns that are too large to play in a test."""

from collections import defaultdict

from evenmatch_service.director.progress import content_id
from evenmatch_service.engine.campaign.recorder import bucket_key
from evenmatch_service.records.campaign import Bucket
from evenmatch_service.records.registry import CAMPAIGN
from tests.support.records import write


def campaign_of(game, rows):
    """The writes that store these rows."""
    buckets = defaultdict(Bucket)
    for row in rows:
        buckets[bucket_key(game, row.name)].rows[content_id(row.name)] = row
    return [write(CAMPAIGN.encode(bucket), key=key) for key, bucket in buckets.items()]
