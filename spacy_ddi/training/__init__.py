"""Corpus conversion, scoring, distillation and figures."""
