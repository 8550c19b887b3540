"""Tropical cyclones: their tracks, their winds, and forecasts of their damage."""
