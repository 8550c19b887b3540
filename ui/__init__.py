"""The panel, and the offer to set up the engine."""
