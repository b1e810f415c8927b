"""Fetches trained weights from Hugging Face."""

from pathlib import Path


class Unavailable(Exception):
    pass


def fetch(network, *files):
    """Returns the folder that holds these files of the network's repository."""
    # Recipes that fetch nothing run without this package.
    from huggingface_hub import hf_hub_download

    try:
        paths = [Path(hf_hub_download(network.weights, file)) for file in files]
    except OSError as error:
        raise Unavailable(f"can't fetch {network.weights}: {type(error).__name__}") from error
    return paths[0].parents[files[0].count("/")]
