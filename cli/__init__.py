"""The `convene` command."""
