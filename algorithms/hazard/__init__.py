"""The toolbox's Hazard group."""
