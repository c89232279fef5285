"""Each part of `torch.utils` is imported when it is first used."""
