"""A replica: the engine behind a gRPC port and an HTTP port."""
