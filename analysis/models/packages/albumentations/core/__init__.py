"""The base classes of transforms, and the containers."""
