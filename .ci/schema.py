"""Checks real traffic against the published JSON Schema, with a validator that is not ours."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from jsonschema import Draft202012Validator

RULES = [[], ["--preset=salvo", "--announce=hits"], ["--preset=russian", "--announce=none"]]
WRONG = [{"shot": 5}, {"shot": "A0"}, {"ships": [{"name": "carrier"}]}, {"type": "shoot"}]


def traffic(referee: str, flags: list[str]) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        play = [referee, "match", "hunt", "parity", "--games=2", "--seed=1", "--wire", *flags]
        subprocess.run(play, cwd=folder, check=True, capture_output=True)
        games = subprocess.check_output([referee, "export", "--logs"], cwd=folder).splitlines()
    return [entry["text"] for game in games for entry in json.loads(game)["logs"]]


def main() -> None:
    schema = json.loads(Path("docs/protocol.schema.json").read_text())
    Draft202012Validator.check_schema(schema)
    validator = Draft202012Validator(schema)
    lines = [line for flags in RULES for line in traffic(sys.argv[1], flags)]
    for line in [*lines, '{"ships": "random"}']:
        validator.validate(json.loads(line))
    assert lines and not any(validator.is_valid(message) for message in WRONG)
    print(len(lines), "lines are valid")


main()
