import grpc
import pytest
from google.protobuf.descriptor_pool import DescriptorPool
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection_pb2
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

from evenmatch.v1 import difficulty_pb2 as pb

SERVICE = "evenmatch.v1.DifficultyService"


@pytest.fixture
def channel(server):
    with grpc.insecure_channel(server.grpc) as opened:
        yield opened


@pytest.mark.parametrize("service", ["", SERVICE])
def test_health_says_serving(channel, service):
    answer = health_pb2_grpc.HealthStub(channel).Check(
        health_pb2.HealthCheckRequest(service=service)
    )
    assert answer.status == health_pb2.HealthCheckResponse.SERVING


def test_reflection_describes_the_service(channel):
    database = ProtoReflectionDescriptorDatabase(channel)
    assert {SERVICE, "grpc.health.v1.Health"} <= set(database.get_services())
    reflected = DescriptorPool(database).FindServiceByName(SERVICE)
    ours = pb.DESCRIPTOR.services_by_name["DifficultyService"]
    assert list(reflected.methods_by_name) == list(ours.methods_by_name)


def test_reflection_has_both_of_its_names(channel):
    request = reflection_pb2.ServerReflectionRequest(list_services="").SerializeToString()
    answers = [
        list(
            channel.stream_stream(
                f"/grpc.reflection.{version}.ServerReflection/ServerReflectionInfo"
            )(iter([request]))
        )
        for version in ("v1", "v1alpha")
    ]
    assert answers[0] == answers[1]
    assert SERVICE.encode() in answers[0][0]


def test_a_compressed_message_meets_the_same_limit(channel):
    with pytest.raises(grpc.RpcError) as caught:
        channel.unary_unary(f"/{SERVICE}/Spawn")(bytes(20 << 20), compression=grpc.Compression.Gzip)
    assert caught.value.code() == grpc.StatusCode.RESOURCE_EXHAUSTED


@pytest.mark.parametrize("body", [b"\xff\xff\xff", b"\x0a\x02\xc3\x28"], ids=["noise", "not-utf-8"])
def test_a_malformed_message_is_an_invalid_argument(channel, body):
    with pytest.raises(grpc.RpcError) as caught:
        channel.unary_unary(f"/{SERVICE}/Spawn")(body)
    assert caught.value.code() == grpc.StatusCode.INVALID_ARGUMENT
    assert ("evenmatch-reason", "MALFORMED_REQUEST") in map(tuple, caught.value.trailing_metadata())
