"""Making a project like another."""
