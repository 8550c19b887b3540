"""One module for each toolbox algorithm, named after its id, with a `run` function."""
