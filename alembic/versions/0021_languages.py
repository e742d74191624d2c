"""The languages of projects and users, and projects' translations."""

from alembic import op

revision = "0021"
down_revision = "0020"

_MARKS = (
    r"[\u00AD\u0300-\u036F\u0591-\u05BD\u05BF\u05C1\u05C2\u05C7\u0640\u064B-\u065F\u0670"
    r"\u1AB0-\u1AFF\u1DC0-\u1DFF\u200C\u200D]+"
)


def upgrade() -> None:
    op.execute(rf"""
    ALTER TABLE projects ADD COLUMN language text NOT NULL DEFAULT 'en';

    -- An empty text is one that has not been translated. db/core/search.sql explains `search_text`.
    CREATE TABLE project_translations (
        project_id integer REFERENCES projects ON DELETE CASCADE,
        language text COLLATE "C",
        name text NOT NULL,
        description text NOT NULL,
        instructions text NOT NULL,
        task_instructions text NOT NULL,
        search_text text GENERATED ALWAYS AS (
            replace(replace(replace(translate(lower(regexp_replace(
                normalize(regexp_replace(name || ' ' || description, '\S{{100}}', U&'\\&\034F', 'g'), NFKD),
                '{_MARKS}', '', 'g'
            ) COLLATE every_script), U&'øłđðħ\0131ς\02BB\2019', U&'olddhi\03C3'''''), 'ß', 'ss'), 'æ', 'ae'), 'œ', 'oe')
        ) STORED,
        PRIMARY KEY (project_id, language)
    );

    CREATE TABLE user_languages (
        user_id integer PRIMARY KEY REFERENCES users,
        language text NOT NULL
    );
    """)
