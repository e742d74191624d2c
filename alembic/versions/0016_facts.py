"""Notifications and flags hold a key and its parameters, read back from the sentences that they held."""

import json
import re
from typing import Any

from alembic import op
from sqlalchemy import text

revision = "0016"
down_revision = "0015"

_TASKS = r"tasks? ((?:\d+, )*\d+)(?: and ([\d,]*\d)( more)?)?"
_ACTIONS = {
    "MAP": "began to map {}",
    "FINISH": "finished {}",
    "CHECK": "began to check {}",
    "GOOD": "approved {}",
    "BAD": "sent back {}",
    "RELEASE": "released {}",
    "EXTEND": "extended the lock on {}",
    "EXPIRE": "ended the expired lock on {}",
    "UNMAPPABLE": "marked {} as unmappable",
    "SPLIT": "split {}",
    "UNDO": "undid an action on {}",
    "COMMENT": "commented on {}",
    "SET_STATE": "changed the state of {}",
}
_RULES = {"Finished after": "FAST_FINISH", "Approved after": "FAST_APPROVAL", "Sent back": "SENT_BACK_OFTEN"}
_REASON = re.compile(rf"({'|'.join(_RULES)}) (-?[\d,]+) [^.]+\. The threshold is ([\d,]+)\.")
_PLAIN: dict[str, tuple[str, dict[str, str]]] = {
    "mentioned you in a post.": ("mentioned_in_post", {}),
    "asked to join as a mapper.": ("asked_to_join", {"role": "MAPPER"}),
    "asked to join as a checker.": ("asked_to_join", {"role": "CHECKER"}),
    "accepted your request to join.": ("join_accepted", {}),
    "declined your request to join.": ("join_declined", {}),
}


def upgrade() -> None:
    connection = op.get_bind()
    op.execute("""
    ALTER TABLE notifications ADD COLUMN key text, ADD COLUMN parameters jsonb;
    ALTER TABLE flags ADD COLUMN parameters jsonb;
    """)
    phrases = connection.scalars(text("SELECT DISTINCT phrase FROM notifications"))
    connection.execute(
        text("""
            UPDATE notifications SET key = read.key, parameters = read.value -> 1
            FROM (SELECT key AS phrase, value ->> 0 AS key, value FROM jsonb_each(CAST(:read AS jsonb))) read
            WHERE notifications.phrase = read.phrase
        """),
        {"read": json.dumps({phrase: _PLAIN.get(phrase) or _facts(phrase) for phrase in phrases})},
    )
    reasons = connection.scalars(text("SELECT DISTINCT reason FROM flags"))
    connection.execute(
        text("UPDATE flags SET parameters = value FROM jsonb_each(CAST(:read AS jsonb)) WHERE reason = key"),
        {"read": json.dumps({reason: _reasons(reason)[0]["parameters"] for reason in reasons})},
    )
    op.execute("""
    ALTER TABLE notifications DROP COLUMN phrase, ALTER key SET NOT NULL, ALTER parameters SET NOT NULL;
    ALTER TABLE flags DROP COLUMN reason, ALTER parameters SET NOT NULL;
    """)


def _facts(phrase: str) -> tuple[str, dict[str, Any]]:
    if flagged := re.match(f"An automatic check flagged {_TASKS}", phrase):
        return "flagged", {"tasks": _tasks(flagged), "reasons": _reasons(phrase)}
    found = {kind: re.search(wording.format(_TASKS), phrase) for kind, wording in _ACTIONS.items()}
    actions = [{"kind": kind, "tasks": _tasks(match)} for kind, match in found.items() if match]
    mentions = None
    if mention := re.search(f"mentioned you(?: on {_TASKS})?", phrase):
        mentions = _tasks(mention) if mention[1] else actions[0]["tasks"]
    reached = [
        {"measure": measure.upper(), "percent": int(percent)}
        for percent, measure in re.findall(r"took the project to at least (\d+)% (\w+)", phrase)
    ]
    if not (actions or mentions or reached):
        raise ValueError(f"A notification holds words that no release wrote: {phrase!r}. Delete it, and start again.")
    return "acted", {"actions": actions, "mentions": mentions, "reached": reached}


def _tasks(match: re.Match[str]) -> dict[str, Any]:
    listed, last, more = match.groups()
    numbers = [int(number) for number in listed.split(", ")]
    if last and not more:
        numbers.append(int(last))
    return {"numbers": numbers, "count": len(numbers) + (_number(last) if more else 0)}


def _reasons(words: str) -> list[dict[str, Any]]:
    return [
        {"rule": _RULES[start], "parameters": {"amount": _number(amount), "threshold": _number(threshold)}}
        for start, amount, threshold in _REASON.findall(words)
    ]


def _number(digits: str) -> int:
    return int(digits.replace(",", ""))
