"""Geometry as flat arrays, and measures on the Earth's surface."""
