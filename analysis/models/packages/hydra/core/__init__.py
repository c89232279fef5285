"""The state that Hydra keeps for a run."""
