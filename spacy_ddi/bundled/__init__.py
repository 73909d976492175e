"""The trained pipeline. Its weights are for non-commercial use: see NOTICE."""

from pathlib import Path

BUNDLE = Path(__file__).parent
