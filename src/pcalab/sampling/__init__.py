"""Populations and distributions to draw from, users' functions, and the engines."""
