"""Model inputs derived from buildings and their surroundings."""
