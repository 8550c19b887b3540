"""Timings, each with a `run(ledger)`."""
