"""Roof types from imagery (Meng et al. 2023). Only `networks` and `fine_tuning` need PyTorch."""
