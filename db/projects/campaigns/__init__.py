"""Campaigns: named sets of projects."""
