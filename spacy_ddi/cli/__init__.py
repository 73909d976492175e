"""Argument handling for the `spacy-ddi` command."""
