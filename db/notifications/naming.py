"""The program in which `people_named` parses long texts: a JSON array of texts in, and a line for each out."""

import json
import sys
from pathlib import Path
from types import ModuleType


def main() -> None:
    # Skips db/__init__.py, which takes a second to import the whole database interface.
    package = sys.modules["db"] = ModuleType("db")
    package.__path__ = [str(Path(__file__).parents[1])]
    from db.core.markdown import called_groups, mentioned_names

    for text in json.load(sys.stdin.buffer):
        print(json.dumps([mentioned_names(text), called_groups(text)]))


if __name__ == "__main__":
    main()
