from tests.support.postgres_versions import versioned_cluster_url  # noqa: F401
