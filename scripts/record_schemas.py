"""Notes the schema of each new version of a kind of record, for the test that holds it fixed."""

import json
from pathlib import Path

import msgspec

from evenmatch_service.records.registry import KINDS

FILE = Path(__file__).parents[1] / "tests/service/records/schemas.json"


def fields_of(schema: type[msgspec.Struct]) -> dict[str, dict[str, str]]:
    """For each struct in the schema, its fields' types, each with its default if it has one."""
    _, definitions = msgspec.json.schema_components([schema])
    return {
        name: {"values": json.dumps(definition["enum"])}
        if "enum" in definition
        else {field: _describe(form) for field, form in definition["properties"].items()}
        for name, definition in definitions.items()
    }


def _describe(form: object) -> str:
    return json.dumps(form, sort_keys=True).replace('"', "")


def main() -> None:
    noted = json.loads(FILE.read_bytes()) if FILE.exists() else {}
    for kind in KINDS.values():
        if not kind.name.startswith("anonymous-"):
            noted.setdefault(kind.name, {}).setdefault(str(kind.version), fields_of(kind.schema))
    FILE.write_text(json.dumps(noted, indent=1) + "\n", encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
