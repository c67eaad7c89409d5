"""The programs that lux is benchmarked against."""
