"""Compiles Halide programs ahead of time into shared libraries, and caches those."""
