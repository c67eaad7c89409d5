"""One module per peer. Each has `load(request, image) -> Runner`."""
