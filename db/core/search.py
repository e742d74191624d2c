"""The one rule by which anything is searched."""

from sqlalchemy import ColumnElement, Table, exists, func, select, true

from db.core.text import MAX_NAME, checked_text


def holds_words(table: Table, search: str, text: ColumnElement[str] | None = None) -> ColumnElement[bool]:
    """Whether every word stands in `text`, or the row's `search_text`. search.sql says what counts as the same."""
    words = dict.fromkeys(checked_text(search, "search", MAX_NAME).split())
    if not words:
        return true()
    # As a subquery, a word is folded once and not for each row.
    first, *others = (func.search_form(word) for word in words)
    searched = table.c.search_text if text is None else text
    found = func.strpos(searched, select(first).scalar_subquery()) > 0
    if not others:
        return found
    # Bytes are quicker to search than characters. OFFSET has a long text unpacked once, and not for each word.
    row = select(func.convert_to(searched, "UTF8").label("bytes")).correlate(table).offset(0).subquery()
    folded = (select(func.convert_to(word, "UTF8")).scalar_subquery() for word in others)
    return found & exists().where(*(func.pg_catalog.position(row.c.bytes, word) > 0 for word in folded))
