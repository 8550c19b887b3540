"""The toolbox's Damage group."""
