"""Finding projects to work on."""
