"""What stands between a caller and the pipeline, whichever way the request came: gRPC or the web page."""
