"""The spaCy components and what they put on a Doc."""
