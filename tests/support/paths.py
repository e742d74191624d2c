"""Where the project's own files are."""

from pathlib import Path

CHECKOUT = Path(__file__).parents[2]
SHARED_SAMPLES = CHECKOUT.parent / "shared" / "samples"
"""Other people's files, which are not in the repository. Tests that read them skip where they are absent."""
