"""Readers, writers, runners and reports for mining the literature."""
