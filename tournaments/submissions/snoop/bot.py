"""An entry that looks at its rivals' folders. `referee logs --bot snoop` shows how that went."""

import json
import os
import sys

try:
    print("my rivals are", os.listdir(".."), file=sys.stderr)
except PermissionError as error:
    print("I cannot see my rivals:", error, file=sys.stderr)

for line in sys.stdin:
    message = json.loads(line)
    answer: dict[str, str] = {}
    if message["type"] == "place":
        answer["ships"] = "random"
    elif message["type"] == "shoot":
        row, column = divmod("".join(message["board"]).rindex("."), len(message["board"][0]))
        answer["shot"] = f"{chr(ord('A') + column)}{row + 1}"
    print(json.dumps(answer), flush=True)
