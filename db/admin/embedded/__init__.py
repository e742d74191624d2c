"""A PostgreSQL with PostGIS of our own, shared by every process that uses one data folder."""

from db.admin.embedded.leases import default_data_dir, embedded_database, has_database, running_url

__all__ = ["default_data_dir", "embedded_database", "has_database", "running_url"]
