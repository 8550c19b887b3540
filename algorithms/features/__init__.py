"""The toolbox's Features group."""
