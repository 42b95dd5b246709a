"""The benchmark: inputs, servers, measurements and their report."""
