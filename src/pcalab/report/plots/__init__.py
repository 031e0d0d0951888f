"""Figures that are too many for their kind's own module."""
