"""Messages to a project's managers from anyone who sees it, and forums that are open to them."""

from alembic import op

revision = "0022"
down_revision = "0021"


def upgrade() -> None:
    op.execute("""
    ALTER TABLE forums ADD COLUMN public boolean NOT NULL DEFAULT false;

    -- Help is a message to the managers, and the replies that follow from it.
    ALTER TABLE messages
        ADD COLUMN to_managers boolean NOT NULL DEFAULT false,
        ADD COLUMN is_help boolean NOT NULL DEFAULT false;
    CREATE INDEX messages_of_help ON messages (sender_id, sent_at) WHERE is_help;

    -- Repeated on each copy and in its indexes, so that counting a mailbox reads nothing else.
    ALTER TABLE message_copies ADD COLUMN is_help boolean NOT NULL DEFAULT false;
    DROP INDEX message_copies_by_project, message_copies_unread;
    CREATE INDEX message_copies_by_project ON message_copies (user_id, project_id, message_id) INCLUDE (is_help)
        WHERE received;
    CREATE INDEX message_copies_unread ON message_copies (user_id, project_id, message_id) INCLUDE (is_help)
        WHERE NOT read;
    """)
