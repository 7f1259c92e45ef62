"""The shared vocabulary: domain types, settings, errors, the gRPC stubs and the client."""
