"""One module per peer. Each has `load(request, inputs) -> Runner`."""
