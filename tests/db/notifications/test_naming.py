# ruff: noqa: RUF001
"""Whom a text names."""

from db import ensure_user
from db.notifications.mentions import people_named

MEANT = {
    "Thanks @Zoë, @[Ana María] and @map_per_1. @Zoe\u0308!": {"Zoë", "Ana María", "map_per_1"},
    "@_dee_ and @[a*b*c], **@ana**": {"_dee_", "a*b*c", "ana"},
    "bo@ana, é@ana, `@ana`, https://x.example/@ana and bo.b@ana.b": set(),
    "@ana.b and @ana-maria.": {"ana.b", "ana-maria"},
    "@ana.c, @ana-lucia, @ana_b, @anabel and @ana2": set(),
    "@[Ana (HOT)] and @[Ana [HOT]](thanks) [x]": {"Ana (HOT)", "Ana [HOT]"},
    r"@[:-\]] and @[a[b]": {":-]", "a[b"},
    "@田中さん、@田中太郎。@ジョン・スミス": {"田中", "田中太郎", "ジョン・スミス"},
    "@सीता। @a+b": {"सीता", "a+b"},
} | {
    text: {"ana"}
    for text in (
        *("@ana。", "«@ana»", "@ana，ok", "（@ana）", "【@ana】", "@ana：ok", "„@ana“", "¿@ana?", "@ana—ok", "@ana…"),
        *("@ana، ok", "@ana's", "@ana’s", "谢谢@ana你好", "＠ana", "@ana🙂", "@ANA...", "| @ana | x |"),
    )
}


async def test_a_name_ends_where_a_reader_would_end_it(database):
    names = {(await ensure_user(database, name)).id: name for name in set().union(*MEANT.values())}
    named = await people_named(database, dict(enumerate(MEANT)))
    assert {text: {names[user] for user in named[key].users} for key, text in enumerate(MEANT)} == MEANT
