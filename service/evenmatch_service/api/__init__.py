"""The use cases on the network: gRPC, HTTP JSON, health and metrics."""
