"""The protocol: .proto files and their generated stubs."""
