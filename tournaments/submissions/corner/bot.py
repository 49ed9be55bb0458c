"""An entry that shoots along the diagonals, outwards from the top-left corner."""

import json
import sys

for line in sys.stdin:
    message = json.loads(line)
    answer: dict[str, str] = {}
    if message["type"] == "place":
        answer["ships"] = "random"
    elif message["type"] == "shoot":
        rows = enumerate(message["board"])
        cells = [(r + c, r, c) for r, row in rows for c, x in enumerate(row) if x == "."]
        _, row, column = min(cells)
        answer["shot"] = f"{chr(ord('A') + column)}{row + 1}"
    print(json.dumps(answer), flush=True)
