"""The toolbox's Set-up group."""
