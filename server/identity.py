"""How the server names itself to other services."""

from importlib.metadata import version

USER_AGENT = f"Mapledger/{version('mapledger')}"
