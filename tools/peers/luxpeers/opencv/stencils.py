"""The neighbourhood filters and the chains."""
