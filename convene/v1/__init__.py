"""Generated from proto/convene/v1 by `make stubs`."""
