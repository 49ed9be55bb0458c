"""`python -m referee_gym FOLDER` puts the one file that a trained bot needs into its folder."""

import argparse
import filecmp
import shutil
from pathlib import Path

from . import bot

parser = argparse.ArgumentParser(
    prog="python -m referee_gym",
    description="Write referee_gym.py, with observe and serve, for a bot that has only numpy.",
)
parser.add_argument("folder", type=Path, help="the bot's folder")
folder: Path = parser.parse_args().folder
target = folder / "referee_gym.py"
try:
    if target.exists() and not filecmp.cmp(bot.__file__, target, shallow=False):
        parser.error(f"{target} was edited, or is from another release: delete it first")
    folder.mkdir(parents=True, exist_ok=True)
    print("Wrote", shutil.copyfile(bot.__file__, target))
except OSError as error:
    parser.error(f"cannot write in {folder}: {error.strerror}")
