"""It runs exported models, and would import every runtime. All of it is unknown."""
