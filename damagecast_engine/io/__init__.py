"""Reading and writing files. Only the jobs import this package."""
