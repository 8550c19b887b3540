"""The toolbox's Models group."""
