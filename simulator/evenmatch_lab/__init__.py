"""Benchmarks, the demo and the papers' experiments, which use the service and the simulator."""
