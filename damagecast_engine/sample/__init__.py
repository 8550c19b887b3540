"""A synthetic town, generated from a seed."""
