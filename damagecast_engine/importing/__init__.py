"""Models that were made elsewhere: published curves and other libraries' files."""
