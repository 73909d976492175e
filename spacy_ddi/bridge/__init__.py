"""Docs to tensors, Thinc wrappers and the registered architectures."""
