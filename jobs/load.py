"""How much the machine can take now."""

import os
from typing import TypeAlias

import psutil

MaxCosts: TypeAlias = tuple[int, ...]
"""The highest cost that may run, for priority 1, 2 and 3."""

_CALM, _OVERLOADED = 1.0, 3.0
# For each priority, the highest cost on a calm machine and on an overloaded one. Between, it falls evenly.
_COSTS = ((250, 25), (150, 0), (100, -100))


def machine_load() -> float:
    """The one-minute load average per core."""
    return psutil.getloadavg()[0] / (os.cpu_count() or 1)


def max_costs_under(load: float) -> MaxCosts:
    strain = min(1, max(0, (load - _CALM) / (_OVERLOADED - _CALM)))
    return tuple(min(100, max(0, round(calm + (overloaded - calm) * strain))) for calm, overloaded in _COSTS)
