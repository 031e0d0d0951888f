"""Populations to draw from, and the two engines that draw sample components from them."""
