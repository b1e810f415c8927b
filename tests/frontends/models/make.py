"""Usage: make.py FOLDER NETWORK...

Makes each network's file from its recipe. Exits with 77 if trained weights can't be fetched.
"""

import importlib
import sys
import tempfile
from pathlib import Path

from catalogue import BY_NAME
from recipes.hub import Unavailable

NOT_RUN = 77


def make(network, folder):
    recipes = importlib.import_module(f"recipes.{network.source}")
    model = getattr(recipes, network.name.replace("-", "_"))(network)
    folder.mkdir(parents=True, exist_ok=True)
    # An interrupted run must not leave half a file in the cache.
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        draft = Path(scratch, network.file_name)
        draft.write_bytes(model.SerializeToString())
        draft.replace(folder / network.file_name)


def main(folder, *names):
    try:
        for name in names:
            make(BY_NAME[name], Path(folder))
    except Unavailable as error:
        print(error, file=sys.stderr)
        sys.exit(NOT_RUN)


if __name__ == "__main__":
    main(*sys.argv[1:])
