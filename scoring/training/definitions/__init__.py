"""Trains the definition model. `recipe` says how."""
