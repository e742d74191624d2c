"""Users, projects and locations keep their text in the form in which it is searched. db/core/search.sql explains it."""

from alembic import op

revision = "0018"
down_revision = "0017"

_SEARCHED = {"users": "name", "locations": "name", "projects": "name || ' ' || description"}
_MARKS = (
    r"[\u00AD\u0300-\u036F\u0591-\u05BD\u05BF\u05C1\u05C2\u05C7\u0640\u064B-\u065F\u0670"
    r"\u1AB0-\u1AFF\u1DC0-\u1DFF\u200C\u200D]+"
)


def upgrade() -> None:
    # Which collations know Unicode's cases depends on PostgreSQL's version and build. Only "C" is always there.
    op.execute("""
    DO $$ BEGIN
        EXECUTE format('CREATE COLLATION every_script FROM pg_catalog.%I', (
            SELECT name FROM unnest(ARRAY['pg_c_utf8', 'und-x-icu', 'C.utf8', 'C']) WITH ORDINALITY known (name, rank)
            WHERE to_regcollation(format('pg_catalog.%I', name)) IS NOT NULL ORDER BY rank LIMIT 1
        ));
    END $$
    """)
    for table, words in _SEARCHED.items():
        op.execute(rf"""
        ALTER TABLE {table} ADD COLUMN search_text text GENERATED ALWAYS AS (
            replace(replace(replace(translate(lower(regexp_replace(
                normalize(regexp_replace({words}, '\S{{100}}', U&'\\&\034F', 'g'), NFKD), '{_MARKS}', '', 'g'
            ) COLLATE every_script), U&'øłđðħ\0131ς\02BB\2019', U&'olddhi\03C3'''''), 'ß', 'ss'), 'æ', 'ae'), 'œ', 'oe')
        ) STORED
        """)
