"""The JSON codec, over a message with every type of field."""

import json
import math
import subprocess
import sys

import pytest
from google.protobuf import descriptor_pb2, message_factory

from evenmatch_service.errors import RefusalError
from evenmatch_service.server.http import json_codec

SMALL = ["int32", "uint32", "sint32", "fixed32", "sfixed32"]
LARGE = [kind.replace("32", "64") for kind in SMALL]
WHEN = "2030-01-02T03:04:05Z"
FIELDS = {
    **{f"a{kind}": (kind, 7) for kind in SMALL},
    **{f"a{kind}": (kind, str(2**62 + 1)) for kind in LARGE},
    "single": ("float", 0.5),
    "double": ("double", 0.1),
    "flag": ("bool", True),
    "text": ("string", "é"),
    "data": ("bytes", "AAH/"),
    "colour": ("Colour", "RED"),
    "maybe": ("optional double", 0),
    "inner": ("Inner", {"count": 1}),
    "inners": ("repeated Inner", [{"count": 2}]),
    "numbers": ("repeated double", [1.5, "Infinity"]),
    "texts": ("repeated string", ["a", ""]),
    "colours": ("repeated Colour", ["RED", "NONE"]),
    "scores": ("map<string, double>", {"a": 1.5}),
    "byid": ("map<int64, Inner>", {"-3": {"count": 3}}),
    "byflag": ("map<bool, Colour>", {"true": "RED"}),
    "time": ("google.protobuf.Timestamp", WHEN),
    "times": ("repeated google.protobuf.Timestamp", [WHEN]),
    "span": ("google.protobuf.Duration", "1.500s"),
    "mask": ("google.protobuf.FieldMask", "a.bC,d"),
    "empty": ("google.protobuf.Empty", {}),
    "struct": ("google.protobuf.Struct", {"a": [1, None, {"b": True}]}),
    "value": ("google.protobuf.Value", None),
    "values": ("repeated google.protobuf.Value", [None, "a"]),
    "list": ("google.protobuf.ListValue", [1, "a"]),
    "wrapped": ("google.protobuf.Int64Value", "5"),
    "any": ("google.protobuf.Any", {"@type": "type.googleapis.com/Inner", "count": 4}),
}
IMPORTS = ["any", "duration", "empty", "field_mask", "struct", "timestamp", "wrappers"]


@pytest.fixture(scope="module")
def parse(tmp_path_factory):
    folder = tmp_path_factory.mktemp("proto")
    lines = ['syntax = "proto3";', *(f'import "google/protobuf/{name}.proto";' for name in IMPORTS)]
    lines += ["enum Colour { NONE = 0; RED = 1; }", "message Inner { int32 count = 1; }"]
    lines += ["message All {", "oneof choice { string left = 101; All right = 102; }"]
    lines += [f"{kind} {name} = {n};" for n, (name, (kind, _)) in enumerate(FIELDS.items(), 1)]
    (folder / "all.proto").write_text("\n".join([*lines, "}"]))
    protoc = [sys.executable, "-m", "grpc_tools.protoc", "-I.", "--include_imports", "-oall.bin"]
    subprocess.run([*protoc, "all.proto"], cwd=folder, check=True)
    files = descriptor_pb2.FileDescriptorSet.FromString((folder / "all.bin").read_bytes()).file
    message_type = message_factory.GetMessages(files)["All"]

    def parse(document):
        json_codec.parse(json.dumps(document).encode(), message := message_type())
        return message

    return parse


def test_every_type_comes_back_as_it_was_sent(parse):
    document = {name: value for name, (_, value) in FIELDS.items()} | {"left": "l"}
    assert json.loads(json_codec.render(parse(document))) == document


def test_null_leaves_a_field_unset(parse):
    names = FIELDS.keys() - {"single", "double", "value"}
    assert parse(dict.fromkeys(names)).ListFields() == []


def test_a_bad_number_or_enum_is_passed_on_wherever_it_stands(parse):
    message = parse({"single": 1e39, "numbers": [None], "scores": {"a": None}, "colours": ["PINK"]})
    assert (message.single, message.colours) == (math.inf, [0])
    assert math.isnan(message.numbers[0])
    assert math.isnan(message.scores["a"])


def nested(depth):
    return {"right": nested(depth - 1)} if depth else {}


@pytest.mark.parametrize(
    ("document", "says"),
    [
        ({"aint64": True}, "aint64 must be a whole number"),
        ({"auint64": -1}, "auint64"),
        ({"aint64": 1.5}, "aint64"),
        ({"single": True}, "single must be a number"),
        ({"data": "a!b?"}, "data must be a string of base64"),
        ({"inner": ""}, "inner must be a JSON object"),
        ({"inner": {"cuont": 1}}, 'inner has no field named "cuont". Did you mean "count"?'),
        ({"texts": "a"}, "texts must be a JSON array"),
        ({"texts": ["a", None]}, "texts[1] must be a string"),
        ({"texts": [""] * 1025}, "texts is limited"),
        ({"colours": [True]}, "colours[0] must be the name"),
        ({"scores": []}, "scores must be a JSON object"),
        ({"scores": {"a": True}}, 'scores["a"] must be a number'),
        ({"scores": dict.fromkeys(range(1025), 0)}, "scores is limited"),
        ({"byid": {"x": {}}}, "byid"),
        ({"byflag": {"yes": "RED"}}, "byflag"),
        ({"left": "l", "right": {}}, "choice"),
        ({"time": 5}, "time must be a string"),
        ({"time": "soon"}, "time"),
        ({"struct": []}, "struct must be a JSON object"),
        ({"struct": {"a": 10**400}}, "cannot hold"),
        ({"wrapped": True}, "wrapped must be a whole number"),
        ({"any": {"@type": "x/Nothing"}}, "any"),
        ({"any": {"@type": 5}}, "cannot hold"),
        (nested(400), "nested too deeply"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_wrong_shape_is_refused_by_name(parse, document, says):
    with pytest.raises(RefusalError) as caught:
        parse(document)
    assert says in str(caught.value)
