"""Fitting models to surveys."""
