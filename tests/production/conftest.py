from tests.postgres_versions import versioned_cluster_url  # noqa: F401
