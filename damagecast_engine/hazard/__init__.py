"""Hazard intensity at buildings."""
