"""One small reader for each format. All take a Source and ReadOptions, and yield records."""
