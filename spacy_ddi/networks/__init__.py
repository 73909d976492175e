"""Plain PyTorch networks that know nothing of spaCy."""
