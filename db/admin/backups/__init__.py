"""All of a database's rows in one file, which any supported PostgreSQL can take back. See docs/database.md."""

from db.admin.backups.restoring import restore
from db.admin.backups.saving import back_up

__all__ = ["back_up", "restore"]
